// RUN: %force outline %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force outline %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -std=c++11 -rdc=true -Werror all-warnings -DSINGLE -DSKIP -ptx %t.cu -o - | FileCheck %s --check-prefix PTX
// PTX: .func {{.*}}gates_powIff
// RUN: %clang-check -Wall -Werror %t.cu
#include <cmath>

#ifdef SINGLE
typedef float real;
#else
typedef double real;
#endif

// The wrapper keeps each build's overload, and may go unused.
// CHECK:      {{^}}template <typename T>
// CHECK-NEXT: {{^}}static __device__ __attribute__((noinline, const))
// CHECK-NEXT: {{^}}auto gates_exp(const T x) -> decltype(exp(x)) {
// CHECK-NEXT: {{^}}  return exp(x);
// CHECK:      {{^}}auto gates_pow(const T x, const U y) -> decltype(std::pow(x, y)) {

__global__ void gates(real* p, float* q) {
  const real v = p[0];
#ifndef SKIP
  // CHECK: {{^}}  p[1] = gates_exp(v) + gates_exp(2 * gates_exp(p[2])) + exp(1.5);
  p[1] = exp(v) + exp(2 * exp(p[2])) + exp(1.5);
#endif
  // CHECK: {{^}}  p[3] = gates_pow(v, p[4]) * gates_pow(p[5], v) + std::pow(v, 2.0) + log(v);
  p[3] = std::pow(v, p[4]) * std::pow(p[5], v) + std::pow(v, 2.0) + log(v);
  real x = p[6];
  // CHECK: {{^}}  for (int i = 0; i < 9; ++i) x = gates_exp(-x);
  for (int i = 0; i < 9; ++i) x = exp(-x);
  p[6] = x;
  // The default variant leaves floats, and a second run does not take them up.
  // CHECK: {{^}}  q[0] = sinf(q[1]) + sinf(q[2]);
  q[0] = sinf(q[1]) + sinf(q[2]);
}

// One edit for both instantiations, from the variant that takes floats too.
// CHECK: {{^}}  return both_tanh(a) - both_tanh(a * a);
template <class T> __device__ T both(T a) {
  return tanh(a) - tanh(a * a);
}

extern "C" {
// CHECK: {{^}}extern "C++" {
// CHECK: {{^}}  p[0] = plain_cos(p[1]) + plain_cos(p[2]) +
__global__ void plain(double* p, float* q) {
  p[0] = cos(p[1]) + cos(p[2]) + both(p[3]) + both(q[0]);
}
}
