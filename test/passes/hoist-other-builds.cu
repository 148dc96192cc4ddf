// What hoist writes from one configuration must hold in the others too.
//
// RUN: %force hoist %s -o %t.cu -- -I %tools 2>&1 | not grep "nvcc objects"
// RUN: FileCheck %s --match-full-lines < %t.cu
//
// The runner builds with Clang, which is stricter about constexpr than nvcc.
// RUN: %cpu-run -I %tools -DWIDE %s > %t.before
// RUN: %cpu-run -I %tools -DWIDE %t.cu > %t.after
// RUN: diff %t.before %t.after
#include "program.h"

#ifdef WIDE
#define REAL double
#define INDEX long long
constexpr long long Plane = 1ll << 33;
__device__ int Levels = 5;
#else
#define REAL float
#define INDEX int
constexpr int Plane = 64;
constexpr int Levels = 4;
#endif

// CHECK: const auto u_times_v = u * v;
__global__ void precision(double *o, REAL u, REAL v) {
  o[0] += u * v;
  o[1] -= u * v;
}

__global__ void index_width(double *o, INDEX nx, INDEX ny, int n) {
  for (int i = 0; i < n; ++i)
    o[i] += nx * ny;
}

__global__ void constant_width(double *o, int level, int n) {
  for (int i = 0; i < n; ++i)
    o[i] += Plane * level;
}

// CHECK: int top = Levels - 1;
__global__ void constant_in_one_build(double *o) {
  int top = Levels - 1;
  o[top] += 1;
}

// CHECK: float infinity = 1.0f / zero;
__global__ void not_a_constant_expression(double *o) {
  float zero = 0;
  float infinity = 1.0f / zero;
  o[0] += infinity > 0;
}

// CHECK:      #pragma omp simd
// CHECK-NEXT: for (int i = 0; i < n; ++i)
__host__ __device__ void add(double *o, float u, float v, int n) {
#pragma omp simd
  for (int i = 0; i < n; ++i)
    o[i] += u * v;
}

__global__ void calls_add(double *o, int n) { add(o, 2, 3, n); }

int main() {
  double *o = device_zeros<double>(16);
  precision<<<1, 1>>>(o, 0.1, 0.3);
  index_width<<<1, 1>>>(o + 2, 1 << 20, 1 << 20, 1);
  constant_width<<<1, 1>>>(o + 3, 3, 1);
  constant_in_one_build<<<1, 1>>>(o + 4);
  not_a_constant_expression<<<1, 1>>>(o + 10);
  calls_add<<<1, 1>>>(o + 11, 2);
  CHECK_LAUNCH();
  print_hash(o, 16);
}
