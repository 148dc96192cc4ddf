#pragma once

__host__ __device__ inline float weigh(const float *a, int n, float dx,
                                       float dy) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += dx * dy * a[i];
  return sum;
}
