// Input and output for the programs that tests rewrite and run. It includes no
// C++ library, which would take most of the time of each parse and compile.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

inline void CHECK(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

// Catches both a refused launch and a fault inside the kernel.
inline void CHECK_LAUNCH() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

// Whole numbers below the limit, the same as those of docs/examples/check.h.
template <class T>
T* device_random(size_t count, uint64_t seed, unsigned limit = 1000) {
  T* values = nullptr;
  CHECK(cudaMallocManaged(&values, count * sizeof(T)));
  for (size_t i = 0; i < count; ++i) {
    seed = seed * 6364136223846793005ull + 1442695040888963407ull;
    values[i] = static_cast<T>((seed >> 33) % limit);
  }
  return values;
}

template <class T>
T* device_zeros(size_t count) {
  return device_random<T>(count, 0, 1);
}

// The 64-bit FNV-1a hash of the bytes.
template <class T>
void print_hash(const T* values, size_t count) {
  CHECK(cudaDeviceSynchronize());
  unsigned long long hash = 14695981039346656037ull;
  for (size_t i = 0; i < count * sizeof(T); ++i)
    hash = (hash ^ reinterpret_cast<const unsigned char*>(values)[i]) * 1099511628211ull;
  printf("%016llx\n", hash);
}
