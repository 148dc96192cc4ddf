// RUN: %force unroll %s --diff | FileCheck %s

// g++ may read the header too, and would warn of a bare pragma.
// CHECK:      {{^[+]}}#ifdef __CUDA_ARCH__
// CHECK-NEXT: {{^[+]}}#pragma unroll
// CHECK-NEXT: {{^[+]}}#endif
#include "Inputs/unroll-helper.cuh"

__global__ void caller(float* p) {
  float row[8] = {p[1], p[2]};
  p[0] = sum_of(row);
}
