// Tempts collapse-index: both macros read like i + nx * j, but missing parentheses make the
// expansions differ from that polynomial. The addresses must follow the real expansion.
#include "../Inputs/program.h"

#define LOOSE_ARGS(i, j, nx) (i + nx * j)
#define LOOSE_BODY(i, j, nx) (i) + (nx) * (j)

__global__ void gather(const int* a, const int* b, int* out, int nx, int ny) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= nx || j >= ny) return;
  int last = nx * ny - 1;

  int total = a[LOOSE_ARGS(i, j, nx)];
  total += 2 * a[LOOSE_ARGS(i + 1, j, nx)];
  total += 3 * a[LOOSE_ARGS(i, j + 1, nx)];
  total += 5 * a[LOOSE_ARGS(i, j + 2, nx)];
  total += 7 * a[LOOSE_ARGS(i, j, nx + 1)];

  total += 11 * b[LOOSE_BODY(i, j, nx)];
  total += 13 * b[LOOSE_BODY(i, j + 1, nx)];
  total += 17 * b[2 * LOOSE_BODY(i, j, nx)];
  total += 19 * b[last - LOOSE_BODY(i, j, nx)];

  out[LOOSE_BODY(i, j, nx)] = total;
}

int main() {
  const int nx = 30, ny = 20;
  int* a = device_random<int>(3 * nx * ny, 5);
  int* b = device_random<int>(3 * nx * ny, 6);
  int* out = device_zeros<int>(nx * ny);
  gather<<<dim3(2, 3), dim3(16, 8)>>>(a, b, out, nx, ny);
  CHECK_LAUNCH();
  print_hash(out, nx * ny);
}
