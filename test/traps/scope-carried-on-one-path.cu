// Tempts scope: every chunk appears to assign slope before reading it.
// A false branch, a short circuit or an empty loop must keep the previous chunk's slope.
#include "../Inputs/program.h"

__global__ void limit_flux(const int* q, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int left, right, slope;
  int total = 0;

  left = q[i];
  right = q[i + 1];
  slope = right - left;
  total += 2 * left + slope;

  left = q[i + 2];
  right = q[i + 3];
  if (right > left) slope = right - left;
  total += 3 * left + slope;

  left = q[i + 4];
  right = q[i + 5];
  if (left > 500 && (slope = right - left) > 0) total += right;
  total += 5 * left + slope;

  left = q[i + 6];
  right = q[i + 7];
  for (int step = 0; step < right % 3; ++step) slope = left >> step;
  total += 7 * left + slope;

  out[i] = total;
}

int main() {
  const int n = 1000;
  int* q = device_random<int>(n + 7, 1);
  int* out = device_zeros<int>(n);
  limit_flux<<<8, 128>>>(q, out, n);
  CHECK_LAUNCH();
  print_hash(out, n);
}
