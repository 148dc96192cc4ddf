// scope leaves alone each variable that it cannot prove safe to divide.
//
// RUN: %force scope %s -o %t.cu 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="nvcc objects"
// RUN: diff %s %t.cu
#include <cassert>
#include <cstdio>

__global__ void carried_on_one_path(const float *a, float *o, int n) {
  // CHECK: :[[@LINE+1]]: refused: 'w' carries its first value to its last use [scope]
  float w = a[0];
  o[0] = w;
  if (n)
    w = a[1];
  o[1] = w;
}

__global__ void carried_round_a_loop(const float *a, float *o, int n) {
  // CHECK: :[[@LINE+1]]: refused: 'last' carries its first value
  float last = 0;
  for (int i = 0; i < n; ++i) {
    o[i] = last;
    last = a[i];
  }
}

__global__ void write_skipped_by_break(const float *a, float *o, int n) {
  // CHECK: :[[@LINE+1]]: refused: 'w' carries its first value
  float w = a[0];
  do {
    if (n)
      break;
    w = a[1];
  } while (false);
  o[0] = w;
}

__global__ void write_skipped_by_case(const float *a, float *o, int n) {
  // CHECK: :[[@LINE+1]]: refused: 'w' carries its first value
  float w = a[0];
  switch (n) {
  case 0:
    w = a[1];
    [[fallthrough]];
  case 1:
    o[0] = w;
  }
}

__global__ void address_taken(const float *a, float *o) {
  float w;
  // CHECK: :[[@LINE+1]]: refused: 'w' is used by reference, by address or by type
  const float *p = &w;
  w = a[0];
  o[0] = w;
  w = a[1];
  o[1] = *p;
}

__global__ void captured(const float *a, float *o) {
  float w;
  // CHECK: :[[@LINE+1]]: refused: 'w' is used by reference
  auto store = [&](int i) { o[i] = w; };
  w = a[0];
  store(0);
  w = a[1];
  store(1);
}

__global__ void is_volatile(const float *a, float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'w' is not a plain local value
  volatile float w;
  w = a[0];
  o[0] = w;
  w = a[1];
  o[1] = w;
}

__global__ void read_when_debugging(const float *a, float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'w' may be used differently in another build
  float w;
  w = a[0];
  o[0] = w;
#ifdef DEBUG
  printf("%f\n", w);
#endif
  w = a[1];
  o[1] = w;
}

#ifdef DEBUG
#define TRACE() printf("%f\n", traced)
#else
#define TRACE()
#endif

__global__ void read_by_debug_macro(const float *a, float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'traced' may be used differently
  float traced;
  traced = a[0];
  o[0] = traced;
  TRACE();
  traced = a[1];
  o[1] = traced;
}

// With NDEBUG, a variable for the first value would never be read.
__global__ void read_by_assert(const float *a, float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'w' may be used differently
  float w;
  w = a[0];
  assert(w > 0);
  w = a[1];
  o[1] = w;
}

template <bool Reload> __global__ void discarded(const float *a, float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'w' may be used differently
  float w;
  w = a[0];
  o[0] = w;
  if constexpr (Reload)
    w = a[1];
  o[1] = w;
}
template __global__ void discarded<true>(const float *, float *);

__global__ void deduced(const float *a, float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'w' has a deduced type
  auto w = a[0];
  o[0] = w;
  w = 1.0 / 3;
  o[1] = w;
}

__global__ void shadowed(const float *a, float *o, int n) {
  // CHECK: :[[@LINE+1]]: refused: 'w' shares its name with another declaration
  float w;
  w = a[0];
  o[0] = w;
  for (int w = 0; w < n; ++w)
    o[w] += 1;
  w = a[1];
  o[1] = w;
}

typedef float real;

__global__ void type_redefined(const float *a, float *o, int n) {
  // CHECK: :[[@LINE+1]]: refused: 'w' has a type whose name changes meaning
  real w;
  if (n) {
    typedef int real;
    w = a[0];
    o[0] = w + real(a[1]);
  }
}

__global__ void jumps_back(const float *a, float *o, int n) {
  float w;
  w = a[0];
// CHECK: :[[@LINE+1]]: refused: a goto or a nested case label could skip
again:
  o[n] = w;
  w = a[n];
  o[0] = w;
  if (--n)
    goto again;
}
