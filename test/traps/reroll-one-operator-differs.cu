// Tempts reroll: five chunks have one shape, but the third subtracts, the fourth swaps two
// operands and the fifth compares with >=. Each chunk must keep its own arithmetic.
#include "../Inputs/program.h"

__global__ void face_fluxes(const int* q, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int inner, outer;
  int total = 0;

  inner = q[0 * n + i];
  outer = q[1 * n + i];
  total += inner > outer ? inner - outer : outer * 2;

  inner = q[1 * n + i];
  outer = q[2 * n + i];
  total += inner > outer ? inner - outer : outer * 2;

  inner = q[2 * n + i];
  outer = q[3 * n + i];
  total -= inner > outer ? inner - outer : outer * 2;

  inner = q[3 * n + i];
  outer = q[4 * n + i];
  total += inner > outer ? outer - inner : outer * 2;

  inner = q[4 * n + i];
  outer = q[5 * n + i];
  total += inner >= outer ? inner - outer : outer * 2;

  out[i] = total;
}

int main() {
  const int n = 500;
  int* q = device_random<int>(6 * n, 18, 8);
  int* out = device_zeros<int>(n);
  face_fluxes<<<4, 128>>>(q, out, n);
  CHECK_LAUNCH();
  print_hash(out, n);
}
