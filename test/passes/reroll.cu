// RUN: %force reroll %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force reroll %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %clang-cuda -Wall -Werror -fsyntax-only --cuda-device-only %t.cu
// RUN: %cpu-run %t.cu | FileCheck %s --check-prefix VALUE
// VALUE: {{^}}1116{{$}}
#include <cstdio>

#define AT(i, j) n * (j) + i
#define BARE(i, j) j * n + i

// CHECK:      {{^}}static __constant__ int sides_chunks[3][3] = {
// CHECK-NEXT: {{^}}  {1, -1, 0}, // West
// CHECK-NEXT: {{^}}  {2, 0, 1}, // North
// CHECK-NEXT: {{^}}  {3, 1, 0}, // East
// CHECK:      {{^}}  for (int chunk_2 = 0; chunk_2 < 3; ++chunk_2) {
// CHECK:      {{^}}    e = e_value;
// CHECK-NEXT: {{^}}    sum += e * u[AT(i + di, j + dj)] * u[AT(i, j)] + u[AT(i, j)] * chunk;
// CHECK-NEXT: {{^}}  }
// CHECK-NEXT: {{^}}  u[0] = sum;
__global__ void sides(int* u, int n, int i, int j, int chunk) {
  int e, sum = 0;

  // West
  e = 1;
  sum += e * u[AT(i - 1, j)] * u[AT(i, j)] + u[AT(i, j)] * chunk;

  // North
  e = 2;
  sum += e * u[AT(i, j + 1)] * u[AT(i, j)] + u[AT(i, j)] * chunk;

  // East
  e = 3;
  sum += e * u[AT(i + 1, j)] * u[AT(i, j)] + u[AT(i, j)] * chunk;
  u[0] = sum;
}

// The name for an offset from o cannot be `do`.
// CHECK: {{^}}    u[AT(i, o + do_2)] += u[AT(i, o)]
__global__ void keyword(int* u, int n, int i, int o) {
  u[AT(i, o - 1)] += u[AT(i, o)] * u[AT(i, o)] + u[AT(i, o)];
  u[AT(i, o + 1)] += u[AT(i, o)] * u[AT(i, o)] + u[AT(i, o)];
  u[AT(i, o + 2)] += u[AT(i, o)] * u[AT(i, o)] + u[AT(i, o)];
}

// CHECK-NOT: {{^}}static __constant__
__global__ void bare(int* u, int n, int i, int j) {
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: a number in which they differ cannot
  u[BARE(i, j)] += u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)];
  u[BARE(i, j + 1)] += u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)];
  u[BARE(i, j + 2)] += u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)];
}

__device__ int width(char) { return 1; }
__device__ int width(int) { return 4; }
__global__ void promoted(int* u, int n, int i, int j, char c) {
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: they look alike, but compute differently
  u[AT(i, j)] += width(c) * u[AT(i, j)] + u[AT(i, j)];
  u[AT(i, j)] += width(c + 1) * u[AT(i, j)] + u[AT(i, j)];
  u[AT(i, j)] += width(c + 2) * u[AT(i, j)] + u[AT(i, j)];
}

template <int N> __device__ int times(int x) { return N * x; }
__global__ void constant(int* u, int n, int i, int j) {
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: a number in which they differ cannot
  u[AT(i, j)] += times<1>(u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]);
  u[AT(i, j)] += times<2>(u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]);
  u[AT(i, j)] += times<3>(u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]);
}

__global__ void folded(float* u, int n, int i, int j) {
  int e;
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: math that the compiler may fold
  e = 1; u[AT(i, j)] += expf(e) * u[AT(i, j)] + u[AT(i, j)];
  e = 2; u[AT(i, j)] += expf(e) * u[AT(i, j)] + u[AT(i, j)];
  e = 3; u[AT(i, j)] += expf(e) * u[AT(i, j)] + u[AT(i, j)];
}

__global__ void paired(float* u, int n, int i, int j) {
  int e;
  float s, c;
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: math that the compiler may fold
  e = 1; sincosf(e, &s, &c); u[AT(i, j)] += s * u[AT(i, j)] + c;
  e = 2; sincosf(e, &s, &c); u[AT(i, j)] += s * u[AT(i, j)] + c;
  e = 3; sincosf(e, &s, &c); u[AT(i, j)] += s * u[AT(i, j)] + c;
}

__global__ void converted(int* u, int n, int i, int j) {
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: a number in which they differ cannot
  u[AT(i, j)] += short{2 * 1} * u[AT(i, j)] + u[AT(i, j)];
  u[AT(i, j)] += short{2 * 2} * u[AT(i, j)] + u[AT(i, j)];
  u[AT(i, j)] += short{2 * 3} * u[AT(i, j)] + u[AT(i, j)];
  // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: a number in which they differ cannot
  if (threadIdx.x < 8) u[AT(i, j)] += u[AT(i, j)] * u[AT(i, j)];
  if (threadIdx.x < 4) u[AT(i, j)] += u[AT(i, j)] * u[AT(i, j)];
  if (threadIdx.x < 2) u[AT(i, j)] += u[AT(i, j)] * u[AT(i, j)];
}

__global__ void leaving(int* u, int n, int i) {
  for (int j = 0; j < n; ++j) {
    // LOG-DAG: :[[@LINE+1]]: refused: 3 chunks stay apart: they hold a jump
    if (u[AT(i + 1, j)] > u[AT(i, j)] * u[AT(i, j)]) break;
    if (u[AT(i + 2, j)] > u[AT(i, j)] * u[AT(i, j)]) break;
    if (u[AT(i + 3, j)] > u[AT(i, j)] * u[AT(i, j)]) break;
    u[j] = 0;
  }
}

int main() {
  int* u;
  cudaMallocManaged(&u, 9 * sizeof(int));
  for (int k = 0; k < 9; ++k) u[k] = k * k - k;
  sides<<<1, 1>>>(u, 3, 1, 1, -19);
  cudaDeviceSynchronize();
  printf("%d\n", u[0]);
  cudaFree(u);
}
