// Tempts unroll: these counted loops start inside a macro body, inside a macro argument or in
// the middle of a line. A pragma must land directly before its loop and leave the macros intact.
#include "../Inputs/program.h"

#define FOR_EACH_TAP(t) for (int t = 0; t < 8; ++t)

#define ADD_SQUARES(sum, values)          \
  do {                                    \
    for (int s = 0; s < 8; ++s)           \
      (sum) += (values)[s] * (values)[s]; \
  } while (0)

#define WHEN(condition, ...) \
  if (condition) { __VA_ARGS__ }

__global__ void filter(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int* taps = in + i;
  int total = 0;

  FOR_EACH_TAP(t) total += taps[t] * (t + 1);
  ADD_SQUARES(total, taps);
  WHEN(i % 3 == 0, for (int t = 0; t < 8; ++t) total -= taps[t];)

  if (i % 2 == 0) total += 5;
  else for (int t = 0; t < 8; ++t) total += taps[t] / 2;

  int peak = 0; for (int t = 0; t < 8; ++t) peak = max(peak, taps[t]);

  int left = 8;
  do {
    total += taps[--left] % 7;
  } while (left > 0);
  out[i] = total + peak;
}

int main() {
  const int n = 512;
  int* in = device_random<int>(n + 8, 20);
  int* out = device_zeros<int>(n);
  filter<<<4, 128>>>(in, out);
  CHECK_LAUNCH();
  print_hash(out, n);
}
