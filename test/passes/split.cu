// RUN: rm -rf %t && mkdir -p %t/Inputs
// RUN: cp %s %t/main.cu && cp %S/Inputs/split-functor.cuh %t/Inputs
// RUN: %cpu-run -I %tools %s > %t/expected
// RUN: %force split %t/main.cu -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t/main.cu | FileCheck %s
// RUN: FileCheck --check-prefix=HEADER %s < %t/Inputs/split-functor.cuh
// RUN: %cpu-run -I %tools %t/main.cu | diff %t/expected -
// RUN: %force split %t/main.cu --diff -- -I %tools | count 0
// RUN: nvcc -arch=sm_75 -rdc=true -Werror all-warnings -ptx -I %tools %t/main.cu -o %t/main.ptx

// An earlier split is retuned, then taken out.
// RUN: %force split=by-2 %t/main.cu -- -I %tools
// RUN: grep -v '^ *//' %t/main.cu | FileCheck --check-prefix=HALVES %s
// RUN: %cpu-run -I %tools %t/main.cu | diff %t/expected -
// RUN: %force split=remove %t/main.cu -- -I %tools
// RUN: cat %t/main.cu %t/Inputs/split-functor.cuh | grep -v '^ *//' | not grep '_zero\['
// RUN: %cpu-run -I %tools %t/main.cu | diff %t/expected -

// LOG-NOT: withheld
// HEADER: static __constant__ int product_zero[2];
// HEADER: template <class T>
// HEADER: T first = {};
// HEADER: {{^}}    return first - second;
#include "Inputs/split-functor.cuh"
#include "program.h"

// CHECK: static __constant__ int paragraphs_zero[4];
// CHECK-LABEL: void paragraphs(
// CHECK: a = 0, b = 0;
// CHECK-NEXT: if (paragraphs_zero[0] == 0) {
// CHECK: b = q[i + 4] * q[i + 5] + q[i + 6];  // stays on its line
// CHECK: const int* row = nullptr;
// CHECK-NEXT: if (paragraphs_zero[1] == 0) {
// CHECK: if (paragraphs_zero[2] == 0) {
// CHECK-NEXT: const int own =
// HALVES: static __constant__ int paragraphs_zero[2];
// HALVES-NOT: paragraphs_zero[2] ==
__global__ void paragraphs(int* out, const int* q) {
  const int i = threadIdx.x;
  int a = q[i] * q[i + 1] + q[i + 2] * q[i + 3];
  const int b = q[i + 4] * q[i + 5] + q[i + 6];  // stays on its line

  const int* row = q + (a + b) % 8 + (q[i + 1] * q[i + 2]) % 4;
  a += row[0] * row[1] + row[2] * row[3];

  const int own = row[4] * row[5] + row[6] * row[7] + q[i + 7] * q[i + 8];
  a -= own + own / 3;

  out[i] = a + b + q[i + 9] * q[i + 10] + q[i + 11] * q[i + 12] + q[i + 13];
}

// Barriers and jumps stay between the guards.
// CHECK-LABEL: void rounds(
// CHECK: {{^}}  __shared__ int tile[32];
// CHECK: {{^}}    if (rounds_zero[0] == 0) {
// CHECK: {{^}}    __syncthreads();
// CHECK: {{^}}    if (rounds_zero[1] == 0) {
// CHECK: {{^}}    __syncthreads();
// CHECK-NEXT: {{^}}    if (k == n) break;
__global__ void rounds(int* out, const int* q, int n) {
  __shared__ int tile[32];
  const int i = threadIdx.x;
  for (int k = 0;; ++k) {
    tile[i] = q[i + k] * q[i + 1] + q[i + 2] * q[i + 3];
    __syncthreads();
    out[i] += tile[31 - i] - tile[(i + k) % 32] + q[i + k] * q[k];
    __syncthreads();
    if (k == n) break;
  }
}

// CHECK-LABEL: void blocks(
// CHECK: if (blocks_zero[0] == 0) {  // east
// CHECK-NEXT: const int flux =
// CHECK: if (blocks_zero[1] == 0) {  // west
template <class T>
__global__ void blocks(int* out, const T* q) {
  const int i = threadIdx.x;
  {  // east
    const int flux = q[i] * q[i + 1] + q[i + 2] * q[i + 3];
    out[i] = flux + Moments<T>().product(q + i);
  }
  {  // west
    const int flux = q[i] * q[i + 4] + q[i + 5] * q[i + 6];
    out[i] -= flux;
  }
}

int main() {
  const int* q = device_random<int>(64, 1);
  int* out = device_zeros<int>(128);
  paragraphs<<<1, 32>>>(out, q);
  rounds<<<1, 32>>>(out + 32, q, 3);
  blocks<<<1, 32>>>(out + 64, q);
  blocks<<<1, 32>>>(out + 96, device_random<double>(64, 2));
  CHECK_LAUNCH();
  print_hash(out, 128);
}
