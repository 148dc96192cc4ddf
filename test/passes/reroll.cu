// RUN: %force reroll %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force reroll %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %clang-check -Wall -Werror --cuda-device-only %t.cu
// RUN: %cpu-run %t.cu | FileCheck %s --check-prefix VALUE
// VALUE: {{^}}1116{{$}}
#include <cstdio>

#define AT(i, j) n * (j) + i

// CHECK:      {{^}}static __constant__ const int sides_chunks[3][2] = {
// CHECK-NEXT: {{^}}  {-1, 0}, // West
// CHECK-NEXT: {{^}}  {0, 1}, // North
// CHECK-NEXT: {{^}}  {1, 0}, // East
// CHECK:      {{^}}  for (e = 1; e <= 3; ++e) {
// CHECK:      {{^}}    const int dj = sides_chunks[e - 1][1];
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

int main() {
  int* u;
  cudaMallocManaged(&u, 9 * sizeof(int));
  for (int k = 0; k < 9; ++k) u[k] = k * k - k;
  sides<<<1, 1>>>(u, 3, 1, 1, -19);
  cudaDeviceSynchronize();
  printf("%d\n", u[0]);
  cudaFree(u);
}
