// RUN: %force restrict --allow assumptions %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force restrict --allow assumptions %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -rdc=true -Werror all-warnings -Xcompiler -Wall,-Werror -c %t.cu -o %t.o

__global__ void add(const float* a, float *b, float* const out);
// CHECK:      {{^}}__global__ void add(const float* __restrict__ a, float *__restrict__ b, float* const __restrict__ out) {
// CHECK-NEXT: // Assumes no aliasing
__global__ void add(const float* a, float *b, float* const out) {
  out[0] = a[0] + b[0];
}

// CHECK: {{^}}__global__ void exchange(const int* __restrict__ in, int* out) {
// LOG-DAG: :[[@LINE+1]]: refused: 'out' may be written for other threads
__global__ void exchange(const int* in, int* out) {
  out[threadIdx.x] = in[0];
  __syncthreads();
  out[64 + threadIdx.x] = out[threadIdx.x ^ 1];
}

void launch(float* x, float* y) {
  // Sharing what is only read is harmless.
  add<<<1, 1>>>(x, x, y);
}
