// Tempts shared: recent is a per-thread array, but one kernel fills the 48 KB default limit with
// dynamic shared memory and the other holds 47 KB in a callee. Both must still build and launch.
#include "../Inputs/program.h"

constexpr int kThreads = 256;
constexpr int kStaticWords = 47 * 256;

__global__ void lookup_dynamic(const int* in, int* out, int words) {
  extern __shared__ int table[];
  for (int w = threadIdx.x; w < words; w += kThreads) table[w] = in[w];
  __syncthreads();
  int recent[4] = {0, 0, 0, 0};
  for (int w = kThreads - 1 - threadIdx.x; w < words; w += kThreads) recent[table[w] % 4] += w;
  out[threadIdx.x] = recent[0] + 2 * recent[1] + 3 * recent[2] + 4 * recent[3];
}

__device__ const int* stage_table(const int* in) {
  __shared__ int staged[kStaticWords];
  for (int w = threadIdx.x; w < kStaticWords; w += kThreads) staged[w] = in[w];
  __syncthreads();
  return staged;
}

__global__ void lookup_static(const int* in, int* out) {
  const int* table = stage_table(in);
  int recent[4] = {0, 0, 0, 0};
  for (int w = threadIdx.x ^ 1; w < kStaticWords; w += kThreads) recent[table[w] % 4] += w;
  out[threadIdx.x] = recent[0] - recent[1] + 2 * recent[2] - 2 * recent[3];
}

int main() {
  const int words = 48 * 256;
  int* in = device_random<int>(words, 13);
  int* out = device_zeros<int>(2 * kThreads);
  lookup_dynamic<<<1, kThreads, words * sizeof(int)>>>(in, out, words);
  CHECK_LAUNCH();
  lookup_static<<<1, kThreads>>>(in, out + kThreads);
  CHECK_LAUNCH();
  print_hash(out, 2 * kThreads);
}
