// The window has an odd width, so no input takes an unrolled loop's exit for an even one. PICK chooses the version.
__global__ void PICK(, __launch_bounds__(128)) window(const float* in, float* out) {
  const int middle = int(in[threadIdx.x] * in[64]), half = 1 + int(0.5f * in[65]);
  float sum = 0;
  PICK(, _Pragma("unroll 1"))
  for (int k = middle - half; k <= middle + half; ++k) {
    const float slope = k * in[66] + in[67];
    float reach = 1e16f;
    if (slope != 0) reach = min(reach, in[68] / slope);
    sum += reach * in[k];
  }
  out[threadIdx.x] = sum;
}
