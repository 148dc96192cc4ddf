// RUN: %force align --allow assumptions %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force align --allow assumptions %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefix PTX
// RUN: %clang-cuda -Wall -Werror -fsyntax-only --cuda-device-only %t.cu

// CHECK:      {{^}}  // Assumes that every launch aligns in to 16 bytes
// CHECK-NEXT: {{^}}  in = static_cast<const float*>(__builtin_assume_aligned(in, 16));
// CHECK-NOT:  static_cast
// PTX: ld.global{{.*}}.v4.f32
__global__ void rows(const float* __restrict__ in, float* out) {
  const size_t i = 4 * size_t(threadIdx.x);
  out[threadIdx.x] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
}

__global__ void refused(
    float* shifted, // LOG-DAG: :[[@LINE]]: refused: 'shifted' may get the middle of an array
    float* stepped, // LOG-DAG: :[[@LINE]]: refused: 'stepped' may get the middle of an array
    float* tested, // LOG-DAG: :[[@LINE]]: refused: 'tested' is read as a number
    float* const fixed) { // LOG-DAG: :[[@LINE]]: refused: 'fixed' is const
  if (size_t(tested) % 16) return;
  for (int i = 0; i < 4; ++i) shifted[i] = stepped[i] + tested[i] + fixed[i];
}

void launch(float* x, float* y, float* z, int n) {
  rows<<<1, 32>>>(x + 8, y);
  float* second = x + n;
  ++z;
  refused<<<1, 1>>>(second, z, y, y);
}
