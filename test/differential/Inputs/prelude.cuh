// The start of every generated program.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A block has this many threads, or half as many.
#define THREADS 64
#define BLOCK_SIZE (blockDim.x * blockDim.y * blockDim.z)
#define BLOCKS 2
#define CELLS (THREADS * BLOCKS)
#define INPUTS 8192
#define OUTPUTS (9 * CELLS)

#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))
#define BARE(i, j) i + nx * j
#define FORTRAN(i, j, k, width, height, low) \
  ((i - low) + (width) * (j - low) + (width) * (height) * (k - 1))
#define FIELD(a, b) in[AT(a, b, k)]
#define ONE_AND_TWO 1 + 2
#define NEGATE(x) x = -x
#define FINISH \
  do { out[cell + 8 * CELLS] = sum; counts[cell] += mark; return; } while (0)

typedef float real;

struct Settings {
  float weights[8];
  int shift;
};

__host__ __device__ inline float blend(float a, float b) {
  float larger = a > b ? a : b;
  float half;
  half = a * 0.5f;
  return half + larger * 0.25f;
}

__device__ inline double rate(double v) { return exp(v) / (2 + sin(v)); }

template <typename T> __device__ void negate(T &x) { x = -x; }

template <typename T> __device__ void rotate(T *values, int count) {
  T first = values[0];
  for (int n = 1; n < count; n++)
    values[n - 1] = values[n];
  values[count - 1] = first;
}

__device__ inline void wait_for_all() { __syncthreads(); }

template <typename T> __device__ unsigned qualifiers(T &) { return 1; }
template <typename T> __device__ unsigned qualifiers(const T &) { return 2; }
template <typename T> __device__ unsigned qualifiers(volatile T &) { return 3; }

// Takes a copy, unless its argument is const or volatile.
template <typename T> struct Qualified {};
template <typename T> struct Qualified<const T> { typedef unsigned Type; };
template <typename T> struct Qualified<volatile T> { typedef unsigned Type; };
__device__ inline unsigned by_value(double) { return 4; }
template <typename T> __device__ typename Qualified<T>::Type by_value(T &) { return 5; }

static void require(cudaError_t status) {
  if (status != cudaSuccess) {
    printf("%s\n", cudaGetErrorString(status));
    exit(1);
  }
}

// Values from 0 to `steps` - 1, scaled and shifted.
template <typename T>
static void fill(T *device, int count, unsigned steps, double scale, double shift) {
  static T host[INPUTS];
  unsigned state = count + sizeof(T);
  for (int n = 0; n < count; n++) {
    state = state * 1664525u + 1013904223u;
    host[n] = T((state >> 8) % steps * scale + shift);
  }
  require(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
}

static unsigned long long hash_of(const void *device, int words) {
  static unsigned host[OUTPUTS];
  require(cudaMemcpy(host, device, words * sizeof(unsigned), cudaMemcpyDeviceToHost));
  unsigned long long hash = 0;
  for (int n = 0; n < words; n++)
    hash = (hash ^ host[n]) * 1099511628211ull + 1;
  return hash;
}

#define SET_UP                                                              \
  float *in, *out, *spare;                                                  \
  double *wide;                                                             \
  int *picks;                                                               \
  unsigned *counts;                                                         \
  const Settings settings = {{0.1f, -0.2f, 0.3f, 0.4f, -0.5f, 0.6f, 0.7f, 0.9f}, 5}; \
  require(cudaMalloc(&in, INPUTS * sizeof(float)));                         \
  require(cudaMalloc(&wide, INPUTS * sizeof(double)));                      \
  require(cudaMalloc(&picks, INPUTS * sizeof(int)));                        \
  require(cudaMalloc(&out, OUTPUTS * sizeof(float)));                       \
  require(cudaMalloc(&spare, OUTPUTS * sizeof(float)));                     \
  require(cudaMalloc(&counts, 2 * CELLS * sizeof(unsigned)));               \
  fill(in, INPUTS, 1999, 0.001, -0.9993);                                   \
  fill(wide, INPUTS, 1999, 0.001, -0.9993);                                 \
  fill(picks, INPUTS, 8, 1, 0)

#define RESET                                                               \
  fill(out, OUTPUTS, 997, 0.002, -0.9993);                                  \
  fill(spare, OUTPUTS, 991, 0.002, -0.9993);                                \
  fill(counts, 2 * CELLS, 8, 1, 0)

// If the program dies, the last such line says in which kernel.
static bool starts(int seed, int first_seed) {
  if (seed >= first_seed) {
    printf("%d starts\n", seed);
    fflush(stdout);
  }
  return seed >= first_seed;
}

#define PRINT_HASH(seed)                                                    \
  if (const cudaError_t status = cudaGetLastError())                        \
    printf("%d cannot launch: %s\n", seed, cudaGetErrorString(status));     \
  printf("%d hashes %llx %llx %llx\n", seed, hash_of(out, OUTPUTS),         \
         hash_of(spare, OUTPUTS), hash_of(counts, 2 * CELLS))
