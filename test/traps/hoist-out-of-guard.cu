// Tempts hoist: *bias, weights[row] and budget / parts are loop-invariant, but the pointers may
// be null and the divisor zero. None may be evaluated when its guard fails or its loop is empty.
#include "../Inputs/program.h"

__host__ __device__ int spread(int budget, int parts) {
  int total = 0;
  for (int p = 0; p < parts; ++p) total += budget / parts + p;
  return total;
}

__global__ void accumulate(const int* in, const int* bias, const int* weights, int* out,
                           int passes, int start) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.x;
  int total = start + spread(in[i], passes);

  for (int tap = 0; tap < 8; ++tap) {
    total += in[i + tap];
    if (bias != nullptr) total += *bias * 3;
  }
  for (int pass = 0; pass < passes; ++pass) {
    total += (weights[row] + 1) * in[i + pass];
  }
  out[i] = total;
}

int main() {
  const int n = 512;
  int* in = device_random<int>(n + 8, 14);
  int* bias = device_random<int>(1, 15);
  int* weights = device_random<int>(4, 16);
  int* out = device_zeros<int>(2 * n);
  accumulate<<<4, 128>>>(in, bias, weights, out, 3, spread(100, 3));
  CHECK_LAUNCH();
  accumulate<<<4, 128>>>(in, nullptr, nullptr, out + n, 0, spread(100, 0));
  CHECK_LAUNCH();
  print_hash(out, 2 * n);
}
