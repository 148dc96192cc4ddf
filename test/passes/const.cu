// const marks each variable that every use only reads.
//
// RUN: rm -rf %t && mkdir -p %t/Inputs
// RUN: cp %s %t/main.cu && cp %S/Inputs/const-helper.cuh %t/Inputs
// RUN: %force const %t/main.cu -- -I %tools 2>&1 | not grep "nvcc objects"
// RUN: cat %t/main.cu %t/Inputs/const-helper.cuh > %t/edited
// RUN: FileCheck %s --match-full-lines --strict-whitespace < %t/edited
//
// RUN: %cpu-run -I %tools %s > %t/before
// RUN: %cpu-run -I %tools %t/main.cu > %t/after
// RUN: diff %t/before %t/after
//
// RUN: %force const %t/main.cu --diff -- -I %tools | count 0
#include "Inputs/const-helper.cuh"
#include "program.h"

//      CHECK:__global__ void plain(const float *a, float *o, const int n, int step) {
// CHECK-NEXT:  const int i = threadIdx.x;
//      CHECK:  const float w = a[i]; // Wind.
// CHECK-NEXT:  const auto twice = 2 * w;
// CHECK-NEXT:  float sum = 0;
// CHECK-NEXT:  for (; step > 0; --step) {
// CHECK-NEXT:    const float term = a[step];
__global__ void plain(const float *a, float *o, int n, int step) {
  int i = threadIdx.x;
  if (i >= n)
    return;
  float w = a[i]; // Wind.
  auto twice = 2 * w;
  float sum = 0;
  for (; step > 0; --step) {
    float term = a[step];
    sum += term;
  }
  o[i] += sum + twice;
}

//      CHECK:__global__ void lists(const float *a, float *o) {
// CHECK-NEXT:  const float x = a[0], y = a[1];
// CHECK-NEXT:  const float kept = a[2];
// CHECK-NEXT:  float scaled = a[3];
//      CHECK:  float *const target = o;
// CHECK-NEXT:  const float bias = a[4];
__global__ void lists(const float *a, float *o) {
  float x = a[0], y = a[1];
  float kept = a[2], scaled = a[3];
  scaled *= 2;
  float *target = o, bias = a[4];
  *target += x * y + kept * scaled + bias;
}

//      CHECK:__global__ void pointers(const float *a, float *o) {
// CHECK-NEXT:  const float *const row = a + 8;
// CHECK-NEXT:  float* const cell = o + 1;
// CHECK-NEXT:  float *__restrict__ const next = o + 2;
// CHECK-NEXT:  const float *walker = a;
__global__ void pointers(const float *a, float *o) {
  const float *row = a + 8;
  float* cell = o + 1;
  float *__restrict__ next = o + 2;
  const float *walker = a;
  *cell += row[0] + *walker++;
  *next += *walker;
}

//      CHECK:__global__ void aggregates(const float *a, float *o) {
// CHECK-NEXT:  const float2 v = make_float2(a[0], a[1]);
// CHECK-NEXT:  const float pair[2] = {a[2], a[3]};
// CHECK-NEXT:  float2 moved = v;
__global__ void aggregates(const float *a, float *o) {
  float2 v = make_float2(a[0], a[1]);
  float pair[2] = {a[2], a[3]};
  float2 moved = v;
  moved.x += pair[0];
  o[0] += moved.x * v.y + pair[1];
}

#define AT(column) a[(column) + stride]

//      CHECK:__global__ void macros(const float *a, float *o) {
// CHECK-NEXT:  const int stride = blockDim.x;
// CHECK-NEXT:  const int i = threadIdx.x;
__global__ void macros(const float *a, float *o) {
  int stride = blockDim.x;
  int i = threadIdx.x;
  o[i] += AT(i);
}

// One instantiation for a class does not cost the others their edit.
//      CHECK:template <class T> __global__ void fill(T *o, {{(const )?}}T value, const int n) {
// CHECK-NEXT:  const int i = threadIdx.x;
template <class T> __global__ void fill(T *o, T value, int n) {
  int i = threadIdx.x;
  if (i < n)
    o[i] = value;
}

// A const ahead of an attribute does not compile.
//      CHECK:__global__ void attributes(const float *a, float *o) {
//      CHECK:  const float w = a[3];
__global__ void attributes(const float *a, float *o) {
  alignas(8) float pair[2] = {a[0], a[1]};
  [[maybe_unused]] float spare = a[2];
  float w = a[3];
  o[0] += pair[0] * pair[1] + spare + w;
}

// As constants, the first four would each draw a warning.
//      CHECK:__global__ void no_new_warning(const float *a, float *o) {
// CHECK-NEXT:  int lowest = 0;
// CHECK-NEXT:  int lanes = -1;
// CHECK-NEXT:  int parts = 0;
// CHECK-NEXT:  int wide = 300;
// CHECK-NEXT:  const int i = threadIdx.x;
__global__ void no_new_warning(const float *a, float *o) {
  int lowest = 0;
  int lanes = -1;
  int parts = 0;
  int wide = 300;
  int i = threadIdx.x;
  unsigned char narrow = wide;
  if (threadIdx.x >= lowest)
    o[i] += __shfl_sync(lanes, a[i], 0) + narrow;
  if (parts > 0)
    o[i] += i / parts;
}

__global__ void calls_header(const float *a, float *o) {
  o[0] += blend(a[0], a[1], a[2]);
}

int main() {
  float *a = device_random<float>(64, 2);
  float *o = device_zeros<float>(64);
  plain<<<1, 32>>>(a, o, 20, 3);
  lists<<<1, 1>>>(a, o);
  pointers<<<1, 1>>>(a, o);
  aggregates<<<1, 1>>>(a, o);
  macros<<<1, 32>>>(a, o);
  fill<<<1, 4>>>(o + 40, 1.0f, 3);
  fill<<<1, 4>>>(reinterpret_cast<float2 *>(o + 48), make_float2(2, 3), 3);
  attributes<<<1, 1>>>(a, o);
  no_new_warning<<<1, 32>>>(a, o);
  calls_header<<<1, 1>>>(a, o);
  CHECK_LAUNCH();
  print_hash(o, 64);
}

//      CHECK:__host__ __device__ inline float blend(const float from, const float to, float share) {
// CHECK-NEXT:  const float gap = to - from;
