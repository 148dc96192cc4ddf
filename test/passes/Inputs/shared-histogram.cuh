#pragma once

template <class T>
__device__ T fullest_bin(const T* in, int n) {
  T bins[3] = {};
  for (int k = 0; k < n; ++k) bins[int(in[k]) % 3] += in[k];
  return bins[0] > bins[1] ? bins[0] : bins[2];
}
