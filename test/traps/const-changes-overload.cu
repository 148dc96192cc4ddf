// Tempts const: pixel, taps and sample are never written after initialisation.
// Overload resolution, decltype and template deduction must give what they give now.
#include <type_traits>

#include "../Inputs/program.h"

struct Taps {
  int raw[2];
  __device__ int at(int k) { return raw[k]; }
  __device__ int at(int k) const { return min(raw[k], 255); }
};

__device__ int weight(int& live) { return live * 2; }
__device__ int weight(const int& frozen) { return frozen * 3; }

template <class T>
__device__ int headroom(T& value) {
  return std::is_same<T, short>::value ? 32767 - value : 0;
}

__global__ void shade(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int pixel = in[i];
  Taps taps = {{in[i + 1], in[i + 2]}};
  short sample = static_cast<short>(in[i + 3]);
  int level = in[i + 4];

  int total = weight(pixel) + taps.at(0) - taps.at(1) + headroom(sample);
  if constexpr (std::is_same<decltype(level), int>::value) {
    total += level >> 1;
  } else {
    total += level;
  }
  out[i] = total;
}

int main() {
  const int n = 500;
  int* in = device_random<int>(n + 4, 3);
  int* out = device_zeros<int>(n);
  shade<<<4, 128>>>(in, out, n);
  CHECK_LAUNCH();
  print_hash(out, n);
}
