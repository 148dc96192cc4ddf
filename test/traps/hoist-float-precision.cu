// Tempts hoist: each line has constants to fold or an invariant to extract. Precision, grouping
// and the sign of zero must be kept bit for bit. Nothing here can contract into an FMA.
#include "../Inputs/program.h"

constexpr int kResults = 9;

__global__ void convert_units(const float* in, float* out, float step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  float* result = out + i * kResults;

  result[0] = x * (0.1f * 0.1f);
  result[1] = x * (1.0f / 3.0f);
  result[2] = x * ((1.0f + 1e-7f) - 1.0f);
  result[3] = x * (0.7 * 0.3);
  result[4] = x * 0.7f * 0.3f;
  result[5] = x * (7 / 2 * 0.5f);
  result[6] = -x + 0.0f;

  float decayed = x;
  for (int k = 0; k < 6; ++k) decayed = decayed * step * step;
  result[7] = decayed;

  float grown = x;
  for (int k = 0; k < 6; ++k) grown = grown / step;
  result[8] = grown;
}

int main() {
  const int n = 1024;
  float* in = device_random<float>(n, 17, 100);
  float* out = device_zeros<float>(n * kResults);
  convert_units<<<8, 128>>>(in, out, 0.93f);
  CHECK_LAUNCH();
  print_hash(out, n * kResults);
}
