// RUN: %force sink=assignments %s --diff 2> %t.log | count 0
// RUN: FileCheck %s < %t.log

// The pointer is `out`; `in` only gives a distance.
__global__ void distance(const int* __restrict__ in, int* out, int n) {
  const int* end = in + n;
  const int old = *(end - in + out);
  out[n] = 1; // CHECK-DAG: :[[@LINE]]: refused: 'old' cannot move past a store
  out[0] = old;
}

// Compilers honour a store through a pointer that is made from `in`.
__global__ void cast_away(const int* __restrict__ in, int* out) {
  const int old = in[0];
  const_cast<int*>(in)[0] = 1; // CHECK-DAG: :[[@LINE]]: refused: 'old' cannot move past a store
  out[0] = old;
}

__device__ int* writable(const int* p) { return (int*)p; }
__global__ void cast_in_helper(const int* __restrict__ in, int* out) {
  int* same = writable(in);
  const int old = in[0];
  same[0] = 1; // CHECK-DAG: :[[@LINE]]: refused: 'old' cannot move past a store
  out[0] = old;
}

#ifdef TUNABLE
__device__ int limit;
#define STORAGE __shared__
#define BY_REFERENCE &
typedef volatile int flag_t;
#else
enum { limit = 4 };
#define STORAGE
#define BY_REFERENCE
typedef int flag_t;
#endif

__global__ void variable_elsewhere(int* out, int n) {
  const int old = n + limit;
  out[0] = 1; // CHECK-DAG: :[[@LINE]]: refused: 'old' cannot move past a store
  out[1] = old;
}

__global__ void shared_elsewhere(int* out, int n) {
  STORAGE int cell; // CHECK-DAG: :[[@LINE]]: refused: 'cell' stays, as 'cell' may be in memory, or of a class, in another build
  cell = n * 2;
  __syncthreads();
  out[0] = cell;
}

__device__ void update(int BY_REFERENCE value, int* out) {
  const int twice = value * 2; // CHECK-DAG: :[[@LINE]]: refused: 'twice' stays, as 'value' may be in memory
  out[0] = 1;
  out[1] = twice;
}
__global__ void reference_elsewhere(int* out) { update(out[0], out); }

struct Mailbox { flag_t first, second; };
__global__ void polled_member(Mailbox* box, int* out) {
  const int first = box->first; // CHECK-DAG: :[[@LINE]]: refused: 'first' stays, as its load may be volatile
  int sum = 0;
  for (int k = 0; k < 9; ++k) sum += box->second;
  out[0] = first + sum;
}

__global__ void numbered(int* out, int n) {
  int first; // CHECK-DAG: :[[@LINE]]: refused: 'first' stays, as its value depends on its place
  first = n + __COUNTER__;
  out[0] = __COUNTER__;
  out[1] = first;
}

__host__ __device__ void check(int);
__host__ __device__ int caught(int n) {
  int stage = 0;
#ifndef __CUDA_ARCH__
  try
#endif
  {
    stage = n + 1;
    check(n); // CHECK-DAG: :[[@LINE]]: refused: 'stage' cannot move past a jump
    check(stage);
  }
#ifndef __CUDA_ARCH__
  catch (int) {}
#endif
  return stage;
}
__host__ __device__ void check(int) {}
__global__ void catches(int* out) { out[0] = caught(out[1]); }
