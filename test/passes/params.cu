// RUN: %force params %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force params %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -rdc=true -Werror all-warnings -Xcompiler -Wall,-Werror -c %t.cu -o %t.o
// RUN: nvcc -arch=sm_90 -ptx %t.cu -o - | FileCheck %s --check-prefix PTX
// RUN: %clang-check -Wall -Werror --cuda-device-only %t.cu

struct Table {
  float weights[32];
  __device__ __noinline__ float at(int i) const { return weights[i]; }
  __device__ float first() { return weights[0]; }
};
__device__ __noinline__ float look_up(const float* row, int i) { return row[i]; }

// CHECK: {{^}}#define COPIED_GRID_CONSTANT __grid_constant__
// CHECK: {{^}}__global__ void copied(const COPIED_GRID_CONSTANT Table a, const COPIED_GRID_CONSTANT Table b, Table c, float* out)
// PTX:     .entry _Z6copied
// PTX-NOT: st.local
// PTX:     ret;
__global__ void copied(Table a, const Table b, Table c, float* out) {
  out[0] = look_up(a.weights + 1, threadIdx.x) + b.at(threadIdx.x) + c.weights[2];
}
