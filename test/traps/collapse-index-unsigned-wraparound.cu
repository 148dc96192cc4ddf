// Tempts collapse-index: these indices are in range only because 32-bit unsigned terms wrap
// before they are widened. Splitting them into a base and 64-bit offsets must not lose the wrap.
#include "../Inputs/program.h"

#define CELL(x, y, pitch) ((x) + (pitch) * (y))
#define FRAME(x, tick, first_tick, plane) ((x) + (plane) * ((tick) - (first_tick)))

__global__ void advect(const int* grid, const int* history, int* out, unsigned pitch, int wind,
                       unsigned tick, unsigned first_tick, size_t plane) {
  int x = threadIdx.x + 1;
  int y = blockIdx.x + 1;

  int total = grid[CELL(x, y, pitch)];
  total += 2 * grid[CELL(x, y - 1, pitch)];
  total += 3 * grid[CELL(x, y + 1, pitch)];
  total += 5 * grid[CELL(x + wind, y + wind, pitch)];

  total += 7 * history[FRAME(x, tick, first_tick, plane)];
  total += 11 * history[FRAME(x, tick + 1, first_tick, plane)];
  total += 13 * history[FRAME(x, tick + 2, first_tick, plane)];
  total += 17 * history[FRAME(x, tick + 3, first_tick, plane)];

  out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

int main() {
  const unsigned width = 64, rows = 4, pitch = width + 2;
  int* grid = device_random<int>(pitch * (rows + 2), 8);
  int* history = device_random<int>(pitch * 8, 9);
  int* out = device_zeros<int>(2 * width * rows);
  // The tick counter rolls over during the first launch and has rolled over before the second.
  advect<<<rows, width>>>(grid, history, out, pitch, -1, 0xfffffffeu, 0xfffffffdu, pitch);
  CHECK_LAUNCH();
  advect<<<rows, width>>>(grid, history, out + width * rows, pitch, 1, 1u, 0xfffffffdu, pitch);
  CHECK_LAUNCH();
  print_hash(out, 2 * width * rows);
}
