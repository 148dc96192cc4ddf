// Each kind of value moves to shared memory, with no race and the same results.
// RUN: rm -rf %t && mkdir -p %t/Inputs
// RUN: cp %s %t/main.cu && cp %S/Inputs/shared-histogram.cuh %t/Inputs
// RUN: %cpu-run -I %tools %s > %t/expected

// RUN: %force shared=uniform %t/main.cu -o %t/uniform.cu -- -I %tools
// RUN: grep -v '^ *//' %t/uniform.cu | FileCheck --check-prefix=UNIFORM %s
// RUN: %cpu-run -I %tools %t/uniform.cu | diff %t/expected -
// RUN: %force shared=scalars %t/main.cu -o %t/scalars.cu -- -I %tools
// RUN: grep -v '^ *//' %t/scalars.cu | FileCheck --check-prefix=SCALARS %s
// RUN: %cpu-run -I %tools %t/scalars.cu | diff %t/expected -

// Only a database shows that no other program includes the helper's header.
// RUN: %force shared %t/main.cu --diff -- -I %tools 2>&1 | grep 'kernels that this build does not show may call it'
// RUN: echo '[{"directory": "%t", "file": "main.cu", "command": "nvcc -c main.cu"}]' > %t/compile_commands.json
// RUN: %force shared %t/main.cu -p %t -- -I %tools 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t/main.cu | FileCheck %s
// RUN: FileCheck --check-prefix=HEADER %s < %t/Inputs/shared-histogram.cuh
// RUN: %cpu-run -I %tools %t/main.cu | diff %t/expected -
// RUN: %force shared %t/main.cu --diff -- -I %tools | count 0

// C++20 deprecates compound assignment to a volatile.
// RUN: nvcc -std=c++20 -arch=sm_75 -Werror all-warnings -ptx -I %tools %t/main.cu -o %t/main.ptx
// LOG-NOT: withheld
// HEADER: __shared__ volatile T bins[3][64];
#include "Inputs/shared-histogram.cuh"
#include "program.h"

// CHECK: __global__ void __launch_bounds__(32) arrays(
// CHECK-NEXT: const unsigned slot =
// CHECK: __shared__ volatile int table[2][3][32];
// CHECK-NEXT: table[{{.*}}][slot] = 0;
// CHECK: table[1][k % 3][slot] = table[1][k % 3][slot] - (in[id] - k);
// CHECK: table[0][k % 3][slot] = table[0][k % 3][slot] + 1;
// UNIFORM-NOT: __launch_bounds__
// UNIFORM: int table[2][3] = {};
// SCALARS: int table[2][3] = {};
__global__ void arrays(int* out, const int* in, int n) {
  int table[2][3] = {};
  const int id = threadIdx.x + 4 * threadIdx.y + 16 * threadIdx.z;
  for (int k = 0; k < n; ++k) {
    table[1][k % 3] -= in[id] - k;
    ++table[0][k % 3];
  }
  out[id] = table[0][n % 3] * table[1][id % 3];
}

// CHECK-LABEL: void __launch_bounds__(64) scalars(
// CHECK: __shared__ float sum_slots[64];
// CHECK-NEXT: volatile float& sum = sum_slots[slot];
// CHECK-NEXT: sum = 1;  // never zero
// CHECK: sum = sum * (in[k] % 2 + 1);
// CHECK: sum = sum + in[threadIdx.x + k];
// SCALARS: volatile float& sum = sum_slots[slot];
__global__ void scalars(int* out, const int* in, int n) {
  float sum = 1;  // never zero
  for (int k = 0; k < n; ++k) {
    sum *= in[k] % 2 + 1;
    sum += in[threadIdx.x + k];
  }
  out[threadIdx.x] = sum;
}

// Neighbouring values share one barrier.
// CHECK-LABEL: void __launch_bounds__(32) uniform(
// CHECK: if (slot == 0) scale = in[blockIdx.x];
// UNIFORM-LABEL: void uniform(
// UNIFORM: __shared__ volatile int scale;
// UNIFORM-NEXT: if (slot == 0) scale = in[blockIdx.x];
// UNIFORM-NEXT: __shared__ volatile int shift;
// UNIFORM-NEXT: if (slot == 0) shift = in[n] + scale;
// UNIFORM-NEXT: __syncthreads();
// SCALARS: volatile int& scale = scale_slots[slot];
__global__ void uniform(int* out, const int* in, int n) {
  const int scale = in[blockIdx.x];
  const int shift = in[n] + scale;
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= 50) return;
  for (int k = 0; k < n; ++k) out[id] += in[id + k] * in[k];
  out[id] = out[id] % 1000 * scale + shift;
}

// The helper has a slot for each thread of its largest caller.
// CHECK: void __launch_bounds__(64) templated(
template <class T>
__global__ void templated(int* out, const T* in, int n) {
  out[threadIdx.x] = fullest_bin(in + threadIdx.x, n);
}

int main() {
  const int* in = device_random<int>(128, 1);
  int* out = device_zeros<int>(5 * 64);
  arrays<<<1, dim3(4, 4, 2)>>>(out, in, 7);
  scalars<<<1, 64>>>(out + 64, in, 7);
  uniform<<<2, 32>>>(out + 128, in, 7);
  templated<<<1, 32>>>(out + 192, in, 7);
  templated<<<1, 64>>>(out + 256, device_random<double>(128, 2), 7);
  CHECK_LAUNCH();
  print_hash(out, 5 * 64);
}
