#pragma once

__device__ inline float fetch(const float *from, int at) {
  return from[at];
}

__device__ inline float weigh(const float *from, int at) {
  return 3 * fetch(from, at) + 1;
}

// Holds twenty doubles while it loads one more.
__device__ inline double fold(const volatile double *from, volatile double *to) {
  double held[20];
#pragma unroll
  for (int j = 0; j < 20; j++)
    held[j] = from[j];
  to[0] = from[20];
#pragma unroll
  for (int j = 0; j < 20; j++)
    to[j] = held[j];
  return 1;
}
