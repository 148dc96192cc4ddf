// RUN: %force remat=by-16 %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force remat %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %clang-cuda -O2 -DWIDE -Wall -Werror --cuda-device-only -S %t.cu -o %t.s

// CHECK: {{^}}__global__ void hidden
__global__ void hidden(float* u, size_t far) {
  // CHECK: {{^}}  int i = threadIdx.x;
  const int i = threadIdx.x;
  u[i] = u[i + 1] * u[i + 2] + u[i + far] * u[i + 4] + u[i + 5];
  // CHECK:      {{^}}  // An empty asm hides an index
  // CHECK-NEXT: {{^}}  asm volatile("" : "+r"(i));
  // CHECK-NEXT: {{^}}  asm volatile("" : "+l"(far));
  // CHECK:      {{^}}  u[i + 32] =
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + far] * u[i + 4] + u[i + 6];
}

#ifdef WIDE
typedef long long index_t;
#define WORD long long
#else
typedef int index_t;
#define WORD int
#endif

// CHECK-NOT: {{^ *}}asm
__global__ void refused(float* u, const int n) {
  // LOG-DAG: :[[@LINE-1]]: refused: 'n' cannot lose its const
  // LOG-DAG: :[[@LINE+1]]: refused: 'i' may have another width in another build
  const index_t i = threadIdx.x;
  // LOG-DAG: :[[@LINE+1]]: refused: 'step' may be a constant
  int step = 3;
  // LOG-DAG: :[[@LINE+1]]: refused: 'j' may have another width in another build
  unsigned WORD j = blockIdx.x;
  u[i] = u[i + 1] * u[i + step] + u[i + n] * u[j + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + step] + u[i + n] * u[j + 4] + u[i + 6];
}

__global__ void unrolled(float* u, int n) {
  const int i = threadIdx.x;
  if (i < n)
#pragma unroll 4
    for (int k = 0; k < n; ++k) {
      u[i + k] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
      u[i - k] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
    }
}

__global__ void conditional(float* u) {
#ifndef WIDE
  int i = threadIdx.x;
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
#endif
  u[0] = 0;
#ifndef WIDE
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
#endif
}
