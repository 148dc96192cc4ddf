// A kernel for the tests to plant wrong rewrites in. The argument is the size of
// each of its two buffers in MiB.
#include "check.h"

__global__ void blend(const float* in, float* out, size_t count) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sum = in[i];
  for (int step = 0; step < 24; ++step) sum = sum * 0.97f + 0.3f;
  out[i] = sum;
  // Planted here.
}

int main(int argc, char** argv) {
  // Ends short of a page, so that there is room to write past the end unseen.
  const size_t count = (size_t(argc > 1 ? std::atoi(argv[1]) : 64) << 18) - 1000;
  float* in = device_random<float>(count, 1, 1 << 24);
  float* out = device_zeros<float>(count);
  blend<<<(count + 255) / 256, 256>>>(in, out, count);
  CHECK_LAUNCH();
  print_hash(out, count);
}
