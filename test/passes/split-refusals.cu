// RUN: %force split %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu

// CHECK-DAG: :[[@LINE+1]]: refused: it also runs on the host
__host__ __device__ void both_sides(float* s, int i) {
  s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
}

// CHECK-DAG: :[[@LINE+1]]: refused: it has no two groups of statements large enough
__global__ void short_body(float* s, int i) { both_sides(s, i); }

__global__ void deduced(float* s, int i) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' cannot be declared apart from its value
  auto a = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + a;
}

__global__ void reference(float* s, int i) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' cannot be declared apart from its value
  const float& a = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + a;
}

__global__ void collective(float* s, int i) {
  // CHECK-DAG: :[[@LINE+1]]: refused: a barrier or warp collective stays outside the guards
  s[i] = __shfl_sync(~0u, s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4], 0);

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
}

__global__ void folded(float* s, int i) {
  float angle;
  s[i] = s[i + 1] * s[i + 2];
  // CHECK-DAG: :[[@LINE+1]]: refused: what may set a constant for approximate math stays outside
  angle = 1.3f;

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + __sinf(angle);
}

__global__ void labelled(float* s, int i) {
  switch (i) {
    // CHECK-DAG: :[[@LINE+1]]: refused: a label stays outside the guards
    case 0:
      s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];
      break;
    default:
      s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
  }
}

// All zeros, unknown to the compiler: it cannot keep values in registers
// from one group that this guards to the next.
static __constant__ int switched_zero[2];

__global__ void switched(float* s, int i) {
  // CHECK-DAG: :[[@LINE+1]]: refused: it is split, and other code names 'switched_zero'
  if (switched_zero[0] == 0) {
    s[i] = s[i + 1];
  }
  if (switched_zero[1] == 0) {
    s[i + 32] = s[i + 2];
  }
}

void switch_off(const int* flags) { cudaMemcpyToSymbol(switched_zero, flags, sizeof(int)); }
