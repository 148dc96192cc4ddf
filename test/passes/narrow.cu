// RUN: %force narrow --allow assumptions %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force narrow --allow assumptions %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %clang-check -Wall -Wextra -Wshorten-64-to-32 -Werror --cuda-device-only %t.cu

// CHECK: {{^}}  // Assumes 32-bit indices: i, row and k,
__global__ void narrowed(float* v, size_t n, int width) {
  // CHECK: {{^}}  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  // CHECK: {{^}}  unsigned row = static_cast<unsigned>(i * n);
  std::size_t row = i * n;
  // CHECK: {{^}}  for (int k = 0; k < width; ++k)
  for (long long k = 0; k < width; ++k) v[row + 1] += v[k - 1];
}
