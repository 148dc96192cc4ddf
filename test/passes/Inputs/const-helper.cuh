#pragma once

__host__ __device__ inline float blend(float from, float to, float share) {
  float gap = to - from;
  share *= 0.5f;
  return from + share * gap;
}
