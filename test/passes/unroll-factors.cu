// RUN: %force unroll=2 %s -o %t.cu 2> %t.log
// RUN: FileCheck %s --strict-whitespace < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force unroll=1 %t.cu --diff | FileCheck %s --check-prefix ONE
// RUN: %clang-cuda -O2 -Wall -Werror --cuda-device-only -S %t.cu -o %t.s

// Only the loop that could not take a 2 is left for a 1.
// ONE-NOT:  {{^[-+] }}
// ONE:      {{^[+]}}  #pragma unroll 1
// ONE-NEXT: int e = 0
// ONE-NOT:  {{^[-+] }}

// CHECK: {{^}}__global__ void factors
__global__ void factors(float* p, int n) {
  // The file indents its pragmas.
  // CHECK:      {{^}}  #pragma unroll 2{{$}}
  // CHECK-NEXT: {{^}}  for (int a = 0;
  #pragma unroll
  for (int a = 0; a < 32; ++a) p[a] += p[a + n];

  // CHECK-NOT:  {{^ *}}#pragma
  // CHECK:      {{^}}  for (int row = 0;
  // CHECK-NEXT: {{^}}    // Unrolling {{.*}} registers.{{$}}
  // CHECK-NEXT: {{^}}    #pragma unroll 2{{$}}
  // CHECK-NEXT: {{^}}    for (int b = 0;
  for (int row = 0; row < n; ++row)
    for (int b = 0; b < n; ++b) p[row] += p[b];

  // A short loop, and one whose array would go to the stack.
  // CHECK-NOT: {{^ *}}#pragma
  for (int c = 0; c < 3; ++c) p[c] *= 2;
  float kept[8];
  for (int d = 0; d < 8; ++d) kept[d] = p[d];

  // LOG: :[[@LINE+1]]: refused: Clang would warn that it cannot unroll
  for (int e = 0; e < n; ++e) {
    p[e] += kept[7];
    __syncthreads();
  }
}
