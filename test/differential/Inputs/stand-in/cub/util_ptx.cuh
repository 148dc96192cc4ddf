// Stands in for three functions of CUB on the CPU runner, which has no toolkit.
#pragma once

namespace cub {
__device__ inline int RowMajorTid(int width, int height, int depth) {
  const int plane = depth > 1 ? threadIdx.z * height : 0;
  const int row = height > 1 ? threadIdx.y : 0;
  return (plane + row) * width + threadIdx.x;
}

__device__ inline void ThreadExit() { asm volatile("exit;"); }

template <int Lanes> __device__ float ShuffleIndex(float value, int lane, unsigned mask) {
  return __shfl_sync(mask, value, lane, Lanes);
}
} // namespace cub
