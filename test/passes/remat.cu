// RUN: %force remat=by-16 %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force remat %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %clang-cuda -O2 -DWIDE -Wall -Werror --cuda-device-only -S %t.cu -o %t.s

// CHECK: {{^}}__global__ void hidden
__global__ void hidden(float* u, size_t far) {
  // CHECK: {{^}}  int i = threadIdx.x;
  const int i = threadIdx.x;
  u[i] = u[i + 1] * u[i + 2] + u[i + far] * u[i + 4] + u[i + 5];
  // CHECK:      {{^}}  // An empty asm hides an index
  // CHECK-NEXT: {{^}}  asm volatile("" : "+r"(i), "+l"(far));
  // CHECK:      {{^}}  u[i + 32] =
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + far] * u[i + 4] + u[i + 6];
}
