// Tempts collapse-index: the same index text recurs, but pitch, j and nx change between uses,
// by assignment, through a reference and by shadowing. Each use must see the current values.
#include "../Inputs/program.h"

#define REF3(i, j, k, ni, nj) (((i) - 1) + (ni) * (((j) - 1) + (nj) * ((k) - 1)))

__device__ void next_row(int& row, int rows) { row = row % rows + 1; }

__global__ void sample_levels(const int* field, int* out, int nx, int ny) {
  int i = threadIdx.x + 1;
  int j = blockIdx.x + 1;
  int pitch = nx;

  int total = field[REF3(i, j, 1, pitch, ny)] - field[REF3(i, j, 2, pitch, ny)];
  pitch /= 2;
  total += 2 * (field[REF3(i, j, 1, pitch, ny)] - field[REF3(i, j, 2, pitch, ny)]);
  next_row(j, ny);
  total += 3 * (field[REF3(i, j, 1, pitch, ny)] - field[REF3(i, j, 2, pitch, ny)]);

  for (int level = 0; level < 3; ++level) {
    total += field[REF3(i, j, 2, pitch, ny)] + field[REF3(i, j, 3, pitch, ny)];
    pitch += 3;
  }

  total += 5 * field[REF3(i, j, 3, nx, ny)];
  {
    const int nx = 24;
    total += 7 * field[REF3(i, j, 3, nx, ny)];
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

int main() {
  const int nx = 64, ny = 6;
  int* field = device_random<int>(nx * ny * 3, 7);
  int* out = device_zeros<int>(nx * ny);
  sample_levels<<<ny, nx>>>(field, out, nx, ny);
  CHECK_LAUNCH();
  print_hash(out, nx * ny);
}
