// Tempts shared: bins is a per-thread array, and the kernel runs in 1-D, 2-D and 3-D blocks of
// different sizes, one known only at run time. Every thread needs its own copy in every launch.
#include "../Inputs/program.h"

constexpr int kSamples = 12;

__global__ void private_histogram(const int* in, int* out) {
  int threads = blockDim.x * blockDim.y * blockDim.z;
  int local = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int i = blockIdx.x * threads + local;

  int bins[6];
  for (int b = 0; b < 6; ++b) bins[b] = 0;
  for (int s = 0; s < kSamples; ++s) {
    int value = in[i * kSamples + s];
    bins[value % 6] += value;
  }
  int score = 0;
  for (int b = 0; b < 6; ++b) score += (b + 1) * bins[b];
  out[i] = score;
}

int main(int argc, char**) {
  const int n = 1024;
  int* in = device_random<int>(n * kSamples, 10);
  int* out = device_zeros<int>(4 * n);
  private_histogram<<<n / 64, 64>>>(in, out);
  CHECK_LAUNCH();
  private_histogram<<<n / 128, dim3(16, 8)>>>(in, out + n);
  CHECK_LAUNCH();
  private_histogram<<<n / 256, dim3(8, 8, 4)>>>(in, out + 2 * n);
  CHECK_LAUNCH();
  int threads = argc > 1 ? 32 : 512;
  private_histogram<<<n / threads, threads>>>(in, out + 3 * n);
  CHECK_LAUNCH();
  print_hash(out, 4 * n);
}
