// scope gives each independent chunk its own braces and temporaries.
//
// RUN: rm -rf %t && mkdir -p %t/Inputs
// RUN: cp %s %t/main.cu && cp %S/Inputs/scope-helper.cuh %t/Inputs
// RUN: %force scope %t/main.cu -- -I %tools 2>&1 | not grep "nvcc objects"
// RUN: cat %t/main.cu %t/Inputs/scope-helper.cuh > %t/edited
// RUN: FileCheck %s --match-full-lines --strict-whitespace < %t/edited
//
// RUN: %cpu-run -I %tools %s > %t/before
// RUN: %cpu-run -I %tools %t/main.cu > %t/after
// RUN: diff %t/before %t/after
//
// RUN: %force scope %t/main.cu --diff -- -I %tools | count 0
#include "Inputs/scope-helper.cuh"
#include "program.h"

//      CHECK:__global__ void paragraphs(const float *a, float *o) {
// CHECK-NEXT:  int i = threadIdx.x;
// CHECK-EMPTY:
// CHECK-NEXT:  // West face.
// CHECK-NEXT:  {
// CHECK-NEXT:    float w = a[i];
// CHECK-NEXT:    float flux = w * w;
// CHECK-NEXT:    o[i] += flux; // Inflow.
// CHECK-NEXT:  }
// CHECK-EMPTY:
// CHECK-NEXT:  // East face.
// CHECK-NEXT:  {
// CHECK-NEXT:    float w = a[i + 1];
// CHECK-NEXT:    float flux = w * 3;
// CHECK-NEXT:    o[i] -= flux;
// CHECK-NEXT:  }
// CHECK-NEXT:}
__global__ void paragraphs(const float *a, float *o) {
  float w, flux;
  int i = threadIdx.x;

  // West face.
  w = a[i];
  flux = w * w;
  o[i] += flux; // Inflow.

  // East face.
  w = a[i + 1];
  flux = w * 3;
  o[i] -= flux;
}

//      CHECK:__global__ void already_distinct(const float *a, float *o) {
// CHECK-NEXT:  {
// CHECK-NEXT:    float x = a[0];
// CHECK-NEXT:    o[0] += x;
// CHECK-NEXT:  }
// CHECK-EMPTY:
// CHECK-NEXT:  {
// CHECK-NEXT:    float pair[2];
//      CHECK:  }
// CHECK-NEXT:}
__global__ void already_distinct(const float *a, float *o) {
  float x = a[0];
  o[0] += x;

  float pair[2];
  pair[0] = a[1];
  pair[1] = a[2];
  o[1] += pair[0] * pair[1];
}

//      CHECK:__global__ void counters(const float *a, float *o, int n) {
// CHECK-NEXT:  for (int i = 0; i < n; i++)
// CHECK-NEXT:    for (int j = 0; j < n; j++) {
// CHECK-NEXT:      float sum = 0;
// CHECK-NEXT:#pragma unroll
// CHECK-NEXT:      for (int k = 0; k < 3; k++)
//      CHECK:  for (int i = 0; i < n; i++)
__global__ void counters(const float *a, float *o, int n) {
  int i, j, k;
  float sum;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      sum = 0;
#pragma unroll
      for (k = 0; k < 3; k++)
        sum += a[j + k];
      o[i * n + j] += sum;
    }
  for (i = 0; i < n; i++)
    o[i] += 1;
}

// The counter is read after its loop, so it stays outside.
//      CHECK:__global__ void jumps(const float *a, float *o, int n) {
// CHECK-NEXT:  int i;
// CHECK-NEXT:  for (i = 0; i < n; i++) {
// CHECK-NEXT:    {
// CHECK-NEXT:      float w = a[i];
// CHECK-NEXT:      if (w < 300)
// CHECK-NEXT:        continue;
//      CHECK:      float w = a[i + 1];
__global__ void jumps(const float *a, float *o, int n) {
  int i;
  float w;
  for (i = 0; i < n; i++) {
    w = a[i];
    if (w < 300)
      continue;
    o[i] += w;
    w = a[i + 1];
    if (w > 900)
      break;
    o[i + 1] += w;
  }
  o[0] += i;
}

//      CHECK:__global__ void branches(const float *a, float *o, int n) {
// CHECK-NEXT:  {
// CHECK-NEXT:    float w;
// CHECK-NEXT:    if (n > 1)
//      CHECK:    float w = a[2];
// CHECK-NEXT:    if (n > 9)
// CHECK-NEXT:      w = a[3];
// CHECK-NEXT:    o[1] += w;
__global__ void branches(const float *a, float *o, int n) {
  float w = 0;
  if (n > 1)
    w = a[0];
  else
    w = a[1];
  o[0] += w;
  w = a[2];
  if (n > 9)
    w = a[3];
  o[1] += w;
}

#define LOAD(target, index) target = a[index]

//      CHECK:__global__ void macros(const float *a, float *o) {
// CHECK-NEXT:  {
// CHECK-NEXT:    float w;
// CHECK-NEXT:    LOAD(w, 0);
//      CHECK:    float w;
// CHECK-NEXT:    LOAD(w, 1);
__global__ void macros(const float *a, float *o) {
  float w;
  LOAD(w, 0);
  o[0] += w;
  LOAD(w, 1);
  o[1] += w;
}

//      CHECK:template <class T> __global__ void typed(const float *a, float *o) {
// CHECK-NEXT:  {
// CHECK-NEXT:    const float *__restrict__ p = a;
// CHECK-NEXT:    T v = *p / 3;
//      CHECK:    const float *__restrict__ p = a + 1;
// CHECK-NEXT:    T v = *p / 7;
template <class T> __global__ void typed(const float *a, float *o) {
  const float *__restrict__ p;
  T v;
  p = a;
  v = *p / 3;
  o[0] += v;
  p = a + 1;
  v = *p / 7;
  o[1] += v;
}

//      CHECK:__global__ void vectors(const float2 *a, float *o) {
// CHECK-NEXT:  {
// CHECK-NEXT:    float2 v = a[0];
//      CHECK:    float2 v = a[1];
__global__ void vectors(const float2 *a, float *o) {
  float2 v;
  v = a[0];
  o[0] += v.x * v.y;
  v = a[1];
  o[1] += v.x * v.y;
}

// Dividing w or u too finely would leave a variable that nvcc calls unused.
//      CHECK:__global__ void no_new_warning(const float *a, float *o) {
//      CHECK:{{ +}}float x = a[5];
__global__ void no_new_warning(const float *a, float *o) {
  float w, x;
  const float zero = 0;
  float u = zero;
  w = a[0];
  o[0] += w;
  w = a[1];
  (void)w;
  u = a[2];
  o[1] += u;
  u = a[3];
  o[2] += u;
  x = a[5];
  o[3] += x;
}

//      CHECK:__global__ void comments(const float *a, float *o) {
// CHECK-NEXT:  float /* kg */ mass;
// CHECK-NEXT:  int i = threadIdx.x;
//      CHECK:    // Metres a second.
// CHECK-NEXT:    float wind = a[i];
__global__ void comments(const float *a, float *o) {
  float wind; // Metres a second.
  float /* kg */ mass;
  int i = threadIdx.x;

  wind = a[i];
  mass = a[i + 1];
  o[i] += wind * mass;

  wind = a[i + 2];
  mass = a[i + 3];
  o[i] += wind * mass;
}

// Braces inside a line would only obscure it.
//      CHECK:__global__ void one_line(const float *a, float *o, int n) {
// CHECK-NEXT:  if (n) { float w = a[0]; o[0] += w; w = a[1]; o[1] += w; }
__global__ void one_line(const float *a, float *o, int n) {
  float w;
  if (n) { w = a[0]; o[0] += w; w = a[1]; o[1] += w; }
}

__global__ void calls_header(const float *a, float *o) {
  o[0] += sum_of_squares(a);
}

int main() {
  float *a = device_random<float>(64, 1);
  float *o = device_zeros<float>(64);
  paragraphs<<<1, 32>>>(a, o);
  already_distinct<<<1, 1>>>(a, o);
  counters<<<1, 1>>>(a, o, 4);
  jumps<<<1, 1>>>(a, o, 40);
  branches<<<1, 1>>>(a, o, 2);
  macros<<<1, 1>>>(a, o);
  typed<int><<<1, 1>>>(a, o);
  typed<double><<<1, 1>>>(a, o);
  vectors<<<1, 1>>>(reinterpret_cast<float2 *>(a), o);
  no_new_warning<<<1, 1>>>(a, o);
  comments<<<1, 32>>>(a, o);
  one_line<<<1, 1>>>(a, o, 1);
  calls_header<<<1, 1>>>(a, o);
  CHECK_LAUNCH();
  print_hash(o, 64);
}

// The body itself needs no second pair of braces.
//      CHECK:__host__ __device__ inline float sum_of_squares(const float *a) {
// CHECK-NEXT:  float sum = 0;
// CHECK-NEXT:  {
// CHECK-NEXT:    float v = a[0];
// CHECK-NEXT:    sum += v * v;
// CHECK-NEXT:  }
// CHECK-NEXT:  {
// CHECK-NEXT:    float v = a[1];
// CHECK-NEXT:    sum += v * v;
// CHECK-NEXT:  }
// CHECK-NEXT:  return sum;
