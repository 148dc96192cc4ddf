// Needs some more registers than Depth.
template <int Depth> __device__ float smoothed(const float *in, int stride) {
  float kept[Depth], sum = 0;
#pragma unroll
  for (int k = 0; k < Depth; ++k)
    sum += kept[k] = in[threadIdx.x + k * stride];
#pragma unroll
  for (int k = 0; k < Depth; ++k)
    sum = sum * sum + kept[k];
  return sum;
}
