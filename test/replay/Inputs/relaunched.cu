// A kernel whose launch `block` and `fission` can both rewrite.
#include "check.h"

constexpr int Count = 1 << 22, Threads = 512;

__global__ void both(const double* __restrict__ in, double* __restrict__ sums, double* __restrict__ ratios, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 2 >= n) return;
  sums[i] = in[i] + in[i + 1] * in[i + 2];
  ratios[i] = in[i + 1] / (in[i] + 0.3);
}

__global__ void fill(double* in) { in[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x + 0.001 * blockIdx.x; }

int main() {
  double *in, *sums, *ratios;
  for (double** each : {&in, &sums, &ratios}) {
    CHECK(cudaMalloc(each, Count * sizeof(double)));
    CHECK(cudaMemset(*each, 0, Count * sizeof(double)));
  }
  fill<<<Count / Threads, Threads>>>(in);
  both<<<Count / Threads, Threads>>>(in, sums, ratios, Count);
  static double values[Count];
  for (const double* each : {sums, ratios}) {
    CHECK(cudaMemcpy(values, each, sizeof values, cudaMemcpyDeviceToHost));
    double total = 0;
    for (const double value : values) total += value;
    printf("%a\n", total);
  }
}
