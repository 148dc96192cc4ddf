// A split adds no error or warning to a build that it has not seen.
// RUN: %force split %s -o %t.cu
// RUN: grep '^static __constant__ int typed_zero' %t.cu
// RUN: nvcc -arch=sm_75 -Werror all-warnings -DVECTOR -DSKIP -DNDEBUG -ptx %t.cu -o %t.ptx
// RUN: %clang-check -Wall -Werror --cuda-device-only %t.cu
#include <cassert>

#ifdef VECTOR
typedef float2 value;
#else
typedef float value;
#endif

__global__ void typed(value* p, float* s, int i) {
  s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];
  value kept = p[i];

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
  p[0] = kept;
}

__global__ void conditional(float* s, int i) {
#ifndef SKIP
  if (i < 9) {
    s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];

    s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
  }
#endif
}

__device__ int take(float* s) { return s[0]++; }

__global__ void asserted(float* s, int i) {
  s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];
  int status = take(s);

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
  assert(status > 0);
}

__global__ void assigned_later(float* s, int i) {
  float sum;
  s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];
  sum = s[i + 7];

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + sum;
}
