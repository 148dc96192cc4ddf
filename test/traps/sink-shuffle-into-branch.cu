// Tempts sink: neighbour, votes and total are each used once, in a branch few lanes take.
// The shuffles and the ballot must still be executed by the whole warp.
#include "../Inputs/program.h"

constexpr unsigned kAllLanes = 0xffffffffu;

__device__ int warp_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

__global__ void pair_differences(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x % 32;
  int value = in[i];
  int neighbour = __shfl_xor_sync(kAllLanes, value, 1);
  unsigned votes = __ballot_sync(kAllLanes, value > 500);
  int total = warp_sum(value);

  if (lane == 0) {
    out[i] = total;
  } else if (lane % 2 == 1) {
    out[i] = value - neighbour;
  } else if (lane == 2) {
    out[i] = __popc(votes);
  }
}

int main() {
  const int n = 256;
  int* in = device_random<int>(n, 22);
  int* out = device_zeros<int>(n);
  pair_differences<<<4, 64>>>(in, out);
  CHECK_LAUNCH();
  print_hash(out, n);
}
