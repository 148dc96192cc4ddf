// RUN: %force align --allow assumptions %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force align --allow assumptions %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefix PTX
// RUN: %clang-check -Wall -Werror --cuda-device-only %t.cu

// CHECK:      {{^}}  // Assumes that every launch aligns in to 16 bytes
// CHECK-NEXT: {{^}}  in = static_cast<const float*>(__builtin_assume_aligned(in, 16));
// CHECK-NOT:  static_cast
// PTX: ld.global{{.*}}.v4.f32
__global__ void rows(const float* __restrict__ in, float* out) {
  const size_t i = 4 * size_t(threadIdx.x);
  out[threadIdx.x] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
}

void launch(float* x, float* y) {
  rows<<<1, 32>>>(x + 8, y);
}
