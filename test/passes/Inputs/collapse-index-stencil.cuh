#pragma once

#define CELL(i, j) ((i) + nx * (j))

template <class T>
__device__ T cross(const T* field, int nx, int i, int j) {
  return field[CELL(i - 1, j)] + field[CELL(i + 1, j)] + field[CELL(i, j - 1)] +
         field[CELL(i, j + 1)] - 4 * field[CELL(i, j)];
}
