// Tempts shared: gain, shift and boost are block-uniform, but thread 0 has returned or branched
// away before they are computed. No elected writer or new barrier may rely on an absent thread.
#include "../Inputs/program.h"

__global__ void smooth_rows(const int* in, const int* row_params, int* out, int width) {
  int x = threadIdx.x;
  int row = blockIdx.x;
  if (x == 0 || x >= width - 1) return;

  int gain = row_params[3 * row] * 3 + 1;
  int shift = row_params[3 * row + 1] % 4;
  int centre = in[row * width + x];
  int total = gain * (in[row * width + x - 1] + 2 * centre + in[row * width + x + 1]);

  if (centre % 2 == 1) {
    int boost = row_params[3 * row + 2] * width;
    total += boost;
  }
  out[row * width + x] = (total >> shift) + gain;
}

int main() {
  const int width = 100, rows = 8;
  int* in = device_random<int>(width * rows, 11);
  int* row_params = device_random<int>(3 * rows, 12);
  int* out = device_zeros<int>(width * rows);
  smooth_rows<<<rows, 128>>>(in, row_params, out, width);
  CHECK_LAUNCH();
  print_hash(out, width * rows);
}
