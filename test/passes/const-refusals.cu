// const leaves alone each variable that some build modifies, or whose
// qualifiers some use can see.
//
// RUN: %force const %s -o %t.cu 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="nvcc objects"
// RUN: diff %s %t.cu

__global__ void modified(float *o, int n) {
  float sum = o[0];
  float2 v = make_float2(o[1], o[2]);
  float pair[2] = {o[3], o[4]};
  // CHECK: :[[@LINE+1]]: refused: 'n' is modified [const]
  while (n--)
    // CHECK: :[[@LINE+1]]: refused: 'sum' is modified
    sum += o[n];
  // CHECK: :[[@LINE+1]]: refused: 'v' is modified
  v.x = sum;
  // CHECK: :[[@LINE+1]]: refused: 'pair' is modified
  pair[1] = v.x + v.y;
  o[0] = pair[0] + pair[1];
}

__device__ void halve(int &value) { value /= 2; }

__global__ void written_indirectly(int *o) {
  int referenced = o[0];
  int addressed = o[1];
  int assembled = o[2];
  int captured = o[3];
  int chosen = o[4];
  // CHECK: :[[@LINE+1]]: refused: 'referenced' is used by reference, by address or by type
  halve(referenced);
  // CHECK: :[[@LINE+1]]: refused: 'addressed' is used by reference
  *(char *)&addressed = 1;
  // CHECK: :[[@LINE+1]]: refused: 'assembled' is used by reference
  asm("brev.b32 %0, %0;" : "+r"(assembled));
  // CHECK: :[[@LINE+1]]: refused: 'captured' is used by reference
  [&] { ++captured; }();
  // CHECK: :[[@LINE+1]]: refused: 'chosen' is used by reference
  (o[5] ? chosen : o[6]) = 1;
  o[0] = referenced + addressed + assembled + captured + chosen;
}

__global__ void type_is_copied(float *o) {
  float model = o[0];
  // CHECK: :[[@LINE+1]]: refused: 'model' is used by reference, by address or by type
  decltype(model) copy = o[1];
  copy += model;
  o[0] = copy;
}

struct Buffer {
  float cells[2];
  float *cursor;
  __device__ Buffer(float first) : cells{first}, cursor(cells) {}
};

__global__ void points_into_itself(float *o) {
  // CHECK: :[[@LINE+1]]: refused: 'buffer' is not a plain local value
  Buffer buffer(o[0]);
  buffer.cursor[1] = 2;
  o[1] = buffer.cells[1];
}

#ifdef IN_PLACE
__device__ float twice(float &value) { return value *= 2; }
#else
__device__ float twice(const float value) { return value * 2; }
#endif

__global__ void callee_differs_by_build(float *o) {
  float w = o[0];
  o[1] = twice(w);
}

__device__ int rank(const float) { return 1; }
template <class T> __device__ int rank(T &&) { return 2; }

__global__ void overloaded(float *o) {
  float w = o[0];
  // CHECK: :[[@LINE+1]]: refused: 'w' could select another overload
  o[1] = rank(w);
}

#ifdef DEBUG
#define CLAMP(value) value = min(value, 9)
#else
#define CLAMP(value)
#endif

__global__ void written_in_another_build(int *o) {
  // CHECK: :[[@LINE+1]]: refused: 'mask' may be used differently in another build
  int mask = o[0];
  // CHECK: :[[@LINE+1]]: refused: 'rounds' may be used differently
  int rounds = o[1];
  // CHECK: :[[@LINE+1]]: refused: 'level' may be used differently
  int level = o[2];
#ifdef DEBUG
  mask = 0xff;
#endif
#if __CUDA_ARCH__ < 800
  rounds = 2;
#endif
  CLAMP(level);
  o[0] = mask + rounds + level;
}

__host__ __device__ int written_on_the_host(const int *a) {
  // CHECK: :[[@LINE+1]]: refused: 'count' may be used differently
  int count = a[0];
#ifndef __CUDA_ARCH__
  ++count;
#endif
  return count;
}

template <bool Negate> __device__ int written_in_a_discarded_branch(int *a) {
  // CHECK: :[[@LINE+1]]: refused: 'value' may be used differently
  int value = a[0];
  if constexpr (Negate)
    value = -value;
  return value;
}

struct Reads {
  __device__ static void visit(const int) {}
};
struct Writes {
  __device__ static void visit(int &value) { ++value; }
};

template <class Visitor> __device__ int written_in_one_instantiation(int *a) {
  // CHECK: :[[@LINE+1]]: refused: 'value' may be used differently
  int value = a[0];
  Visitor::visit(value);
  return value;
}

__global__ void calls_helpers(int *o) {
  o[0] = written_on_the_host(o) + written_in_a_discarded_branch<false>(o) +
         written_in_one_instantiation<Reads>(o) +
         written_in_one_instantiation<Writes>(o);
}
