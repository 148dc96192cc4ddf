// A little of everything that the readers of PTX and SASS must understand.
#include <cstdio>

__constant__ float table[4] = {1, 2, 3, 4};
__device__ const float* second = table + 1;

__device__ __noinline__ double scaled(double x, int by) { return x * by + 1; }

extern "C" __global__ void kernel(int n, const float* in, double* out) {
  __shared__ float tile[64];
  float own[4] = {in[0], in[1], in[2], *second};
  tile[threadIdx.x] = own[n & 3] / table[n & 3];
  __syncthreads();
  const float x = __shfl_down_sync(~0u, tile[threadIdx.x ^ 1], 1);
  if (__any_sync(~0u, x > 2)) printf("%d %f\n", n, x);
  atomicAdd(out, scaled(__expf(x), __popc(n) % n));
}
