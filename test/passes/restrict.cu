// RUN: %force restrict --allow assumptions %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force restrict --allow assumptions %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -rdc=true -Werror all-warnings -Xcompiler -Wall,-Werror -c %t.cu -o %t.o

__global__ void add(const float* a, float *b, float* const out);
// CHECK:      {{^}}__global__ void add(const float* __restrict__ a, float *__restrict__ b, float* const __restrict__ out) {
// CHECK-NEXT: // Assumes no aliasing
__global__ void add(const float* a, float *b, float* const out) {
  out[0] = a[0] + b[0];
}

// CHECK: {{^}}__global__ void exchange(const int* __restrict__ in, int* out) {
// LOG-DAG: :[[@LINE+1]]: refused: 'out' may be written for other threads
__global__ void exchange(const int* in, int* out) {
  out[threadIdx.x] = in[0];
  __syncthreads();
  out[64 + threadIdx.x] = out[threadIdx.x ^ 1];
}

// CHECK: {{^}}__global__ void in_place(const float* in, float* out) {
// LOG-DAG: :[[@LINE+1]]: refused: 'in' may get the same array as 'out' from the launch at restrict.cu:
__global__ void in_place(const float* in, float* out) { out[0] = in[1]; }

// LOG-DAG: :[[@LINE+1]]: refused: 'other' could be confused with 'in', which may read what the kernel writes
__global__ void either(const float* in, const float* other, float* out) { out[0] = threadIdx.x ? in[0] : other[1]; }

// CHECK: {{^}}__global__ void expected(float* a, float* b, float* c) {
__global__ void expected(float* a, float* b, float* c) {
  if (a == b) return; // LOG-DAG: :[[@LINE]]: refused: 'b' is compared with another pointer
  c = a; // LOG-DAG: :[[@LINE]]: refused: 'c' is given another address
  c[0] = b[0];
}

// LOG-DAG: :[[@LINE+1]]: refused: an inactive #if branch may launch it
__global__ void elsewhere(const float* in, float* out) { out[0] = in[1]; }
#ifdef IN_PLACE
void again(float* x) { elsewhere<<<1, 1>>>(x, x); }
#endif

void shift(const float* from, float* to) { in_place<<<1, 1>>>(from, to); }
void mix(float* both, const float* apart) { either<<<1, 2>>>(both, apart, both); }
void launch(float* x, float* y) {
  // Sharing what is only read is harmless.
  add<<<1, 1>>>(x, x, y);
  float* next = &x[1];
  shift(x, next);
}
