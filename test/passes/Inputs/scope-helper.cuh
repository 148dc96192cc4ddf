#pragma once

__host__ __device__ inline float sum_of_squares(const float *a) {
  float v;
  float sum = 0;
  v = a[0];
  sum += v * v;
  v = a[1];
  sum += v * v;
  return sum;
}
