// hoist makes constants constexpr, and names repeated or invariant products.
//
// RUN: rm -rf %t && mkdir -p %t/Inputs
// RUN: cp %s %t/main.cu && cp %S/Inputs/hoist-helper.cuh %t/Inputs
// RUN: %force hoist %t/main.cu -- -I %tools 2>&1 | not grep "nvcc objects"
// RUN: cat %t/main.cu %t/Inputs/hoist-helper.cuh > %t/edited
// RUN: FileCheck %s --match-full-lines --strict-whitespace < %t/edited
//
// RUN: %cpu-run -I %tools %s > %t/before
// RUN: %cpu-run -I %tools %t/main.cu > %t/after
// RUN: diff %t/before %t/after
//
// RUN: %force hoist %t/main.cu --diff -- -I %tools | count 0
#include "Inputs/hoist-helper.cuh"
#include "program.h"

//      CHECK:__global__ void constants(const float *a, float *o) {
// CHECK-NEXT:  constexpr float third = 1.0 / 3;
// CHECK-NEXT:  constexpr float sixth = third / 2;
// CHECK-NEXT:  float sum = 0;
// CHECK-NEXT:  constexpr int last = 7; // Inclusive.
__global__ void constants(const float *a, float *o) {
  float third = 1.0 / 3, sixth = third / 2, sum = 0;
  const int last = 7; // Inclusive.
  sum += a[last] * sixth;
  o[0] += sum + third;
}

#define AT(index) a[(index) + 8]

//      CHECK:__global__ void several_values(const float *a, float *o) {
// CHECK-NEXT:  constexpr int side_1 = -1;
// CHECK-NEXT:  o[0] += AT(side_1);
// CHECK-NEXT:  constexpr int side_2 = 1;
// CHECK-NEXT:  o[1] += AT(side_2);
__global__ void several_values(const float *a, float *o) {
  int side;
  side = -1;
  o[0] += AT(side);
  side = 1;
  o[1] += AT(side);
}

//      CHECK:__global__ void repeated(const float *a, float *o, int k, int nx, int ny) {
// CHECK-NEXT:  int i = threadIdx.x;
// CHECK-NEXT:  const int k_times_nx_times_ny = k * nx * ny;
// CHECK-NEXT:  o[k_times_nx_times_ny + i] += a[k_times_nx_times_ny + i];
__global__ void repeated(const float *a, float *o, int k, int nx, int ny) {
  int i = threadIdx.x;
  o[k * nx * ny + i] += a[(k * nx * ny) + i];
}

// Only the left-hand product is a whole subexpression.
//      CHECK:__global__ void loops(const float *a, float *o, float dt, float dx, int n) {
// CHECK-NEXT:  const float dt_per_dx = dt / dx;
// CHECK-EMPTY:
// CHECK-NEXT:  // One sweep.
// CHECK-NEXT:#pragma unroll 2
// CHECK-NEXT:  for (int j = 0; j < n; ++j) {
// CHECK-NEXT:    for (int i = 0; i < n; ++i)
// CHECK-NEXT:      o[i] += dt_per_dx * a[j] + a[i] * dt * dx;
__global__ void loops(const float *a, float *o, float dt, float dx, int n) {
  // One sweep.
#pragma unroll 2
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i)
      o[i] += dt / dx * a[j] + a[i] * dt * dx;
  }
}

//      CHECK:__global__ void cases(float *o, float u, float v, int n) {
// CHECK-NEXT:  const float u_times_v = u * v;
__global__ void cases(float *o, float u, float v, int n) {
  for (int i = 0; i < n; ++i) {
    switch (i % 2) {
    case 0:
      o[i] += u * v;
      break;
    default:
      o[i] -= u * v;
    }
  }
}

// The loop may not run, and then the product may be too large for an int.
//      CHECK:__global__ void may_overflow(float *o, int nx, int ny, int n) {
// CHECK-NEXT:  const int nx_times_ny = int(1u * nx * ny); // {{.+}}
__global__ void may_overflow(float *o, int nx, int ny, int n) {
  for (int i = 0; i < n; ++i)
    o[nx * ny + i] += 1;
}

//      CHECK:__global__ void guarded(float *o, int total, int parts) {
// CHECK-NEXT:  if (parts) {
// CHECK-NEXT:    const int total_per_parts = total / parts;
__global__ void guarded(float *o, int total, int parts) {
  if (parts) {
    o[0] += total / parts;
    o[1] -= total / parts;
  }
}

//      CHECK:__global__ void name_in_use(float *o, float u, float v, float u_times_v) {
// CHECK-NEXT:  const float u_times_v_2 = u * v;
__global__ void name_in_use(float *o, float u, float v, float u_times_v) {
  o[0] += u * v;
  o[1] += u * v + u_times_v;
}

//      CHECK:template <class T, int N> __global__ void typed(float *o, T u, T v) {
// CHECK-NEXT:  constexpr int middle = N / 2;
// CHECK-NEXT:  const auto u_per_v = u / v;
template <class T, int N> __global__ void typed(float *o, T u, T v) {
  int middle = N / 2;
  o[0] += u / v;
  o[middle] += u / v;
}

// warpSize is a constant to Clang, but not to nvcc.
//      CHECK:__global__ void warps(float *o, int n) {
// CHECK-NEXT:  constexpr int count = 2;
// CHECK-NEXT:  int width = warpSize;
__global__ void warps(float *o, int n) {
  int count = 2;
  int width = warpSize;
  for (int i = 0; i < n; i += count * warpSize)
    o[i] += width;
}

// As a constant, the bound would draw a warning.
//      CHECK:__global__ void no_new_warning(float *o) {
// CHECK-NEXT:  int lowest = 0;
// CHECK-NEXT:  constexpr int slot = 3;
__global__ void no_new_warning(float *o) {
  int lowest = 0;
  int slot = 3;
  if (threadIdx.x >= lowest)
    o[slot] += 1;
}

__device__ float category(const float &) { return 1; }
__device__ float category(float &&) { return 2; }

// A name is an lvalue, so it would bind differently from the product.
__global__ void temporaries(float *o, float u, float v, bool first) {
  o[0] += category(u * v);
  o[1] += category(u * v);
  float other = o[2];
  const float &chosen = first ? u / v : other;
  other = 7;
  o[2] += chosen + other + u / v;
}

//      CHECK:__global__ void comments(float *o, float u, float v) {
//      CHECK:{{.*}}/* m/s */{{.*}}
//      CHECK:{{.*}}/* wind */{{.*}}
//      CHECK:}
__global__ void comments(float *o, float u, float v) {
  float /* m/s */ limit = 2.5f;
  o[0] += u /* wind */ * v;
  o[1] += u * v + limit;
}

__global__ void calls_header(const float *a, float *o) {
  o[0] += weigh(a, 5, a[6], a[7]);
}

int main() {
  float *a = device_random<float>(64, 3);
  float *o = device_zeros<float>(64);
  constants<<<1, 1>>>(a, o);
  several_values<<<1, 1>>>(a, o);
  repeated<<<1, 8>>>(a, o, 2, 3, 4);
  loops<<<1, 1>>>(a, o, 0.1f, 0.3f, 4);
  cases<<<1, 1>>>(o, 2, 3, 4);
  may_overflow<<<1, 1>>>(o, 3, 4, 5);
  may_overflow<<<1, 1>>>(o, 1 << 20, 1 << 20, 0);
  guarded<<<1, 1>>>(o, 7, 2);
  guarded<<<1, 1>>>(o, 7, 0);
  name_in_use<<<1, 1>>>(o, 2, 3, 5);
  typed<int, 8><<<1, 1>>>(o, 7, 2);
  typed<double, 4><<<1, 1>>>(o, 7, 2);
  warps<<<1, 1>>>(o, 64);
  no_new_warning<<<1, 1>>>(o);
  temporaries<<<1, 1>>>(o + 40, 2, 3, false);
  comments<<<1, 1>>>(o, 2, 3);
  calls_header<<<1, 1>>>(a, o + 50);
  CHECK_LAUNCH();
  print_hash(o, 64);
}

//      CHECK:  const float dx_times_dy = dx * dy;
// CHECK-NEXT:  for (int i = 0; i < n; ++i)
// CHECK-NEXT:    sum += dx_times_dy * a[i];
