// Tempts sink: before and mirrored are loaded long before their single uses. One must stay above
// a store through an aliasing parameter, the other above a call that synchronises and overwrites.
#include "../Inputs/program.h"

constexpr int kThreads = 128;
__shared__ int tile[kThreads];

__device__ void publish(int value) {
  __syncthreads();
  tile[threadIdx.x] = value;
  __syncthreads();
}

__global__ void relax(const int* current, int* next, int* change) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int before = current[i];
  int updated = (current[i] * 3 + i) / 4;
  next[i] = updated;
  change[i] = updated - before;
}

__global__ void exchange(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = in[i];
  publish(value);
  int mirrored = tile[kThreads - 1 - threadIdx.x];
  publish(value * value);
  int shifted = tile[(threadIdx.x + 1) % kThreads];
  out[i] = shifted - mirrored;
}

int main() {
  const int n = 4 * kThreads;
  int* state = device_random<int>(n, 21);
  int* out = device_zeros<int>(2 * n);
  relax<<<4, kThreads>>>(state, state, out);
  CHECK_LAUNCH();
  exchange<<<4, kThreads>>>(state, out + n);
  CHECK_LAUNCH();
  print_hash(out, 2 * n);
}
