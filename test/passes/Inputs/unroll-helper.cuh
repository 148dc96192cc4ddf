#pragma once
#include <cuda_runtime.h>

inline __device__ float sum_of(const float* values) {
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += values[k];
  return sum;
}
