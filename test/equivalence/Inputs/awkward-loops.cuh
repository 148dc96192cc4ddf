// Edits to loops that made-up inputs do not easily suit. PICK chooses the version.

// Unrolling changes the tests of a loop whose bounds come from floats.
__global__ void bounds_from_floats(const float* in, float* out) {
  const int first = int(in[threadIdx.x] * in[64]), last = first + int(in[65] * in[69]);
  float sum = 0;
  PICK(, _Pragma("unroll 1"))
  for (int k = first - int(in[70]); k <= last; ++k) {
    const float slope = k * in[66] + in[67];
    float reach = 1e16f;
    if (slope != 0) reach = min(reach, in[68] / slope);
    sum += reach * in[k];
  }
  out[threadIdx.x] = sum;
}

// Unless `count` is a multiple of the block, some lanes wait at the barrier and the rest at the shuffle.
__device__ float sumWithBarriers(int count, const float* in) {
  float sum = 0;
  for (int k = threadIdx.x; k < count; k += blockDim.x) {
    sum += in[k];
    __syncthreads();
  }
  return sum + __shfl_down_sync(~0u, sum, 1);
}

__global__ void __launch_bounds__(128) wrong_after_barriers(int count, const float* in, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = sumWithBarriers(count, in) + PICK(1, 2);
}

__global__ void __launch_bounds__(128) wrong_for_odd_sizes(int count, int size, const float* in, float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = sumWithBarriers(count, in) + in[PICK(size & 1, 0)];
}
