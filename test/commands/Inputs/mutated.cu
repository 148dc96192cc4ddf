// Kernels to make mutants of. They are compiled and never run.
extern "C" __global__ void tiles(const float *in, float *out) {
  __shared__ float tile[64];
  float sum = 0;
#pragma unroll 1
  for (int step = 0; step < 777; ++step) {
    tile[threadIdx.x] = in[step];
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < 555; ++i)
      sum = 3.0f * sum + tile[i & 63];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

extern "C" __global__ void shuffles(int *data) { data[threadIdx.x] = __shfl_xor_sync(~0u, data[threadIdx.x], 1); }

extern "C" __global__ void spins(volatile int *flag) {
  while (!*flag) {
  }
}

extern "C" __global__ void counts(int *data) {
  for (int i = 0; i < data[0]; ++i) {
    data[1 + threadIdx.x] += data[2 + threadIdx.x];
    __syncthreads();
  }
}
