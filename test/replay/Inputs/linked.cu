// A kernel that runs only once it is linked with helper.cu.
#include "check.h"

__device__ float scaled(float value);

__global__ void apply(const float* in, float* out) { out[threadIdx.x] = scaled(in[threadIdx.x]); }

int main() {
  float* out = device_zeros<float>(256);
  apply<<<1, 256>>>(device_random<float>(256, 1), out);
  CHECK_LAUNCH();
  print_hash(out, 256);
}
