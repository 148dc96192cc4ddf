// Indices collapse through casts, across arrays and in the user's header.
// RUN: rm -rf %t && mkdir -p %t/Inputs
// RUN: cp %s %t/main.cu && cp %S/Inputs/collapse-index-stencil.cuh %t/Inputs
// RUN: %cpu-run -I %tools %s > %t/expected
// RUN: %force collapse-index=offset %t/main.cu -- -I %tools > %t/log 2>&1
// RUN: %cpu-run -I %tools %t/main.cu | diff %t/expected -
// RUN: FileCheck --check-prefix=HEADER %s < %t/Inputs/collapse-index-stencil.cuh
// RUN: grep -v '^ *//' %t/main.cu | FileCheck %s
// RUN: not grep withheld %t/log
// HEADER: field[field_base - 1] + field[field_base + 1] + field[field_base - stride_nx]
#include "Inputs/collapse-index-stencil.cuh"
#include "program.h"

#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))
#define WIDE(i, j, k) (((size_t)(k) * ny + (size_t)(j)) * nx + (size_t)(i))
#define FIXED(i, j, k) ((i) + width * ((j) + height * (k)))
#define U(i, j, k) u[AT(i, j, k)]

__constant__ int width = 16, height = 13;

// CHECK-LABEL: int casts(
// CHECK-NOT: WIDE(
__device__ int casts(const int* u, int nx, int ny, int i, int j, int k) {
  return u[WIDE(i + 1, j, k)] + 2 * u[WIDE(i, j - 1, k)] + 3 * u[WIDE(i, j, k + 1)];
}

// CHECK-LABEL: int once_each(
// CHECK-NOT: AT(
__device__ int once_each(const int* u, const int* v, int nx, int ny, int i, int j, int k) {
  return u[AT(i, j, k)] + 2 * v[AT(i + 1, j, k)];
}

// CHECK-LABEL: int constant_strides(
// CHECK-NOT: FIXED(
__device__ int constant_strides(const int* u, int i, int j, int k) {
  return u[FIXED(i + 1, j, k)] + 2 * u[FIXED(i - 1, j, k)] + 3 * u[FIXED(i, j + 1, k)];
}

// CHECK-LABEL: int commented(
// CHECK: /* east */
__device__ int commented(const int* u, int nx, int ny, int i, int j, int k) {
  return u[AT(i + 1 /* east */, j, k)] + u[AT(i - 1, j, k)] + u[AT(i, j + 1, k)];
}

// CHECK-LABEL: int unspaced(
// CHECK: u_base
__device__ int unspaced(const int* u, int nx, int ny, int i, int j, int k) {
  if (i & 1) return(U(i + 1, j, k));
  return(U(i, j, k));
}

// CHECK-LABEL: void all(
__global__ void all(int* out, const int* u, const double* v, int nx, int ny) {
  const int i = threadIdx.x + 1, j = blockIdx.x + 1;
  out[blockIdx.x * 8 + threadIdx.x] =
      casts(u, nx, ny, i, j, 1) + once_each(u, u + 7, nx, ny, i, j, 1) +
      constant_strides(u, i, j, 1) + commented(u, nx, ny, i, j, 1) +
      unspaced(u, nx, ny, i, j, 1) + cross(u, nx, i, j) + int(cross(v, nx, i, j));
}

int main() {
  int* out = device_zeros<int>(32);
  all<<<4, 8>>>(out, device_random<int>(1024, 1), device_random<double>(1024, 2), 16, 13);
  CHECK_LAUNCH();
  print_hash(out, 32);
}
