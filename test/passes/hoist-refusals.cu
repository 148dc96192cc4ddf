// hoist leaves alone whatever could fault, or have another value, elsewhere.
//
// RUN: %force hoist %s -o %t.cu 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="nvcc objects"
// RUN: diff %s %t.cu

__global__ void divides_under_a_guard(int *o, int total, int parts, int n) {
  for (int i = 0; i < n; ++i) {
    if (!parts)
      continue;
    // CHECK: :[[@LINE+1]]: refused: 'total / parts' could trap or overflow where the original is not computed [hoist]
    o[i] = total / parts;
  }
}

__global__ void divides_after_a_return(int *o, int total, int parts) {
  // CHECK: :[[@LINE+1]]: refused: 'total / parts' could trap or overflow
  o[0] = parts ? total / parts : 0;
  if (!parts)
    return;
  o[1] = total / parts;
}

__global__ void loads(const float *a, float *o, float dt, int n) {
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]: refused: 'a[0] * dt' reads memory
    o[i] += a[0] * dt;
}

__device__ float gain;

__global__ void reads_a_global(float *o, float dt, int n) {
  for (int i = 0; i < n; ++i)
    // CHECK: :[[@LINE+1]]: refused: 'gain * dt' reads memory
    o[i] += gain * dt;
}

__global__ void deduced(float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'slot' has a deduced type
  auto slot = 3;
  o[slot] = 1;
}

__device__ int rank(int) { return 1; }
template <class T> __device__ int rank(T &&) { return 2; }

__global__ void overloaded(int *o) {
  int level = 3;
  // CHECK: :[[@LINE+1]]: refused: 'level' could select another overload
  o[0] = rank(level);
}

#define NEIGHBOUR a[side + 8]

__global__ void named_by_a_macro(const float *a, float *o) {
  int side;
  side = -1;
  // CHECK: :[[@LINE+1]]: refused: 'side' is named by a macro
  o[0] = NEIGHBOUR;
  side = 1;
  o[1] = NEIGHBOUR;
}

__global__ void jumps(float *o, float u, float v) {
  if (u < 0)
    // CHECK: :[[@LINE+1]]: refused: a goto or a nested case label could skip
    goto done;
  o[0] += u * v;
  o[1] += u * v;
done:
  o[2] = 0;
}

// The rest have no invariant to name.

__global__ void operand_changes(float *o, float u, float v, int n) {
  for (int i = 0; i < n; ++i) {
    o[i] += u * v;
    u += 1;
  }
}

__device__ void bump(float &value) { value += 1; }

__global__ void operand_escapes(float *o, float u, float v) {
  o[0] += u * v;
  bump(u);
  o[1] += u * v;
}

__global__ void operand_changes_in_another_build(float *o, float u, float v) {
  o[0] += u * v;
#ifdef DEBUG
  u = 0;
#endif
  o[1] += u * v;
}

__global__ void operand_shadowed(float *o, float u, float v) {
  o[0] += u * v;
  {
    float u = o[2];
    o[1] += u * v;
  }
}

#define PADDED nx + 2

__global__ void macro_is_a_sum(int *o, int nx, int ny) {
  o[0] = PADDED * ny;
  o[1] = PADDED * ny;
}

template <class... T> __device__ float folds(int n, T... factors) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += (factors * ...);
  return sum;
}

__global__ void calls_fold(float *o, int n) { o[0] = folds(n, o[1], o[2]); }
