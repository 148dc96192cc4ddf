// Tempts reroll: the chunks differ only in a counting literal, but they hold a break and a
// continue that belong to the outer loop, and the usual counter names are all taken.
#include "../Inputs/program.h"

#define chunk 4
constexpr int r = 3;
constexpr int c = 7;

__global__ void march(const int* field, int* out, int steps, int it) {
  int i = threadIdx.x;
  int j = blockIdx.x;
  const int* ray = field + (j * blockDim.x + i) * steps * chunk;
  int depth = 0;

  for (int k = 0; k < steps; ++k) {
    if (ray[k * chunk + 0] > 950) break;
    if (ray[k * chunk + 0] < 200) continue;
    depth += ray[k * chunk + 0] * r + i * c + j + it;

    if (ray[k * chunk + 1] > 950) break;
    if (ray[k * chunk + 1] < 200) continue;
    depth += ray[k * chunk + 1] * r + i * c + j + it;

    if (ray[k * chunk + 2] > 950) break;
    if (ray[k * chunk + 2] < 200) continue;
    depth += ray[k * chunk + 2] * r + i * c + j + it;

    if (ray[k * chunk + 3] > 950) break;
    if (ray[k * chunk + 3] < 200) continue;
    depth += ray[k * chunk + 3] * r + i * c + j + it;
  }
  out[j * blockDim.x + i] = depth;
}

int main() {
  const int n = 256, steps = 6;
  int* field = device_random<int>(n * steps * chunk, 19);
  int* out = device_zeros<int>(n);
  march<<<4, 64>>>(field, out, steps, 11);
  CHECK_LAUNCH();
  print_hash(out, n);
}
