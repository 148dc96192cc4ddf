// RUN: %force collapse-index %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu

#define AT(i, j) ((i) + nx * (j))

__global__ void side_effect(int* u, int nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: the index has side effects
  u[0] = u[AT(i++, j)];
  u[1] = u[AT(i++, j)];
}

__global__ void volatile_stride(int* u, int i, int j) {
  volatile int nx = u[0];
  // CHECK: :[[@LINE+1]]: refused: the index has side effects
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)];
}

__global__ void stride_changes(int* u, int nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: {{.*(shares too little|'nx')}}
  u[0] = u[AT(i, j)];
  nx += 2;
  u[1] = u[AT(i + 1, j)];
}

// A store to u may change the stride.
__global__ void stride_in_memory(int* u, const int& nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: {{.*(shares too little|'nx')}}
  u[AT(i, j)] = 1;
  u[AT(i + 1, j)] = 2;
}

// The division must not move out of the test that protects it.
__global__ void guarded_division(int* u, int nx, int i, int j, int d) {
  // CHECK: :[[@LINE+1]]: refused:
  if (d != 0) u[0] = u[AT(i / d, j / d)];
  if (d > 1) u[1] = u[AT(i / d + 1, j / d)];
}

#ifdef ROW_MAJOR
#define LAYOUT(i, j) ((j) + nx * (i))
#else
#define LAYOUT(i, j) ((i) + nx * (j))
#endif

__global__ void two_layouts(int* u, int nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: the index macro has another definition in another build
  u[0] = u[LAYOUT(i, j)] + u[LAYOUT(i + 1, j)];
}

#ifdef LARGE
typedef unsigned long extent;
#else
typedef int extent;
#endif

__global__ void two_widths(int* u, extent nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: the type of the index depends on the build or a template
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)];
}

template <class Index>
__global__ void any_width(int* u, Index nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: the type of the index depends on the build or a template
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)];
}
template __global__ void any_width(int*, int, int, int);

__global__ void jumps(int* u, int nx, int i, int j) {
  // CHECK: :[[@LINE+1]]: refused: a goto
  if (i < 0) goto done;
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)];
done:
  u[1] = 0;
}

// All that these share is -1, which nvcc would warn of as an unsigned base.
__global__ void only_a_constant(int* u, unsigned nx, unsigned ny, unsigned i, unsigned k) {
  // CHECK: :[[@LINE+1]]: refused: {{.*shares too little}}
  u[0] = u[AT(i - 1, ny * k)];
  i += 2, k += 3;
  u[1] = u[AT(i - 1, ny * k)];
}
