// Slots must suffice for every launch that can start, in every build.
// RUN: %force shared %s -o %t.cu
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: nvcc -arch=sm_90 -DBIG -DDOUBLE -cubin %t.cu -o %t.cubin

// CHECK-LABEL: void __launch_bounds__(256, 2) loose(
// CHECK-NOT: a[4][64]
__global__ void __launch_bounds__(256, 2) loose(float* p, int n) {
  float a[4] = {};
  a[n] = p[0];
  p[threadIdx.x + 4] = a[n & 3];
}

// CHECK-LABEL: void also_in_big(
// CHECK-NEXT: float a[4] = {};
static __device__ void also_in_big(float* p, int n) {
  float a[4] = {};
  a[n] = p[0];
  p[threadIdx.x + 4] = a[n & 3];
}

__global__ void small(float* p, int n) { also_in_big(p, n); }
#ifdef BIG
__global__ void big(float* p, int n) { also_in_big(p, n); }
#endif

// CHECK-LABEL: void also_by_pointer(
// CHECK-NEXT: float a[4] = {};
static __device__ void also_by_pointer(float* p, int n) {
  float a[4] = {};
  a[n] = p[0];
  p[threadIdx.x + 4] = a[n & 3];
}

__device__ void forward(float* p, int n) { also_by_pointer(p, n); }
__device__ void (*chosen)(float*, int) = forward;
__global__ void direct(float* p, int n) { also_by_pointer(p, n); }
__global__ void indirect(float* p, int n) { chosen(p, n); }

#ifdef DOUBLE
typedef double real;
#else
typedef float real;
#endif

// As doubles, its slots would pass the limit of 48 KB.
// CHECK-LABEL: void either_precision(
// CHECK-NEXT: real a[7] = {};
__global__ void either_precision(float* p, int n) {
  real a[7] = {};
  a[n] = p[0];
  p[threadIdx.x + 4] = a[n & 3];
}

#ifndef START
#define START 0
#endif

// CHECK-LABEL: void configured_start(
// CHECK-NEXT: float a[2] = {START, START};
__global__ void configured_start(float* p, int n) {
  float a[2] = {START, START};
  a[n] = p[0];
  p[threadIdx.x + 4] = a[n & 1];
}

struct Fixed {
  int bits;
  __device__ operator float() const { return bits / 256.f; }
};
__device__ float operator+(float, Fixed right) { return right.bits; }

// Spelled out, the sum would call the operator above.
// CHECK-LABEL: void converts(
// CHECK: sum += q[k];
__global__ void converts(float* p, const Fixed* q, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += q[k];
  for (int k = 0; k < n; ++k) p[k] = p[k + 1] * p[k + 2] + p[k + 3];
  p[threadIdx.x + 4] = sum;
}

__device__ float weight(float x) { return x * x; }

// CHECK-LABEL: void __launch_bounds__(64) adds_a_call(
// CHECK: a[k][slot] = a[k][slot] + {{\(?}}weight(p[k])
__global__ void adds_a_call(float* p, int n) {
  float a[4] = {};
  for (int k = 0; k < 4; ++k) a[k] += weight(p[k]);
  p[threadIdx.x + 4] = a[n & 3];
}

// CHECK: __maxnreg__(40) capped(
__global__ void __maxnreg__(40) capped(float* p, int n) {
  float a[4] = {};
  a[n] = p[0];
  p[threadIdx.x + 4] = a[n & 3];
}

int main() {
  float* p = nullptr;
  loose<<<1, 64>>>(p, 1);
  small<<<1, 64>>>(p, 1);
#ifdef BIG
  big<<<1, 1024>>>(p, 1);
#endif
  direct<<<1, 64>>>(p, 1);
  indirect<<<1, 1024>>>(p, 1);
  either_precision<<<1, 1024>>>(p, 1);
  configured_start<<<1, 64>>>(p, 1);
  converts<<<1, 64>>>(p, nullptr, 1);
  adds_a_call<<<1, 64>>>(p, 1);
  capped<<<1, 64>>>(p, 1);
}
