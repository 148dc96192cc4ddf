// Tempts scope: new braces would hide the local sample_t and window and expose the global ones,
// and narrowing floor_level would rebind its initialiser. Every name must keep its meaning.
#include "../Inputs/program.h"

using sample_t = int;
__constant__ int window[8] = {1, 2, 3, 4, 4, 3, 2, 1};

__global__ void mix_channels(const int* in, int* out, int n, int offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int floor_level = offset * 2;
  int total = 0;

  using sample_t = unsigned char;
  sample_t red = static_cast<sample_t>(in[i]);
  total += red * 3;

  int window[2] = {in[n + i], in[2 * n + i]};
  total += window[0] - window[1];

  sample_t green = static_cast<sample_t>(in[3 * n + i]);
  total += green * 5;

  int blue = in[4 * n + i];
  total += blue / static_cast<int>(sizeof(window) / sizeof(int));

  if (total > 900) {
    int offset = in[5 * n + i] % 16;
    total += offset;
    total -= floor_level;
  }
  out[i] = total;
}

int main() {
  const int n = 500;
  int* in = device_random<int>(6 * n, 2);
  int* out = device_zeros<int>(n);
  mix_channels<<<4, 128>>>(in, out, n, 37);
  CHECK_LAUNCH();
  print_hash(out, n);
}
