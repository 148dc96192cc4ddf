// RUN: %force shared-dynamic --allow assumptions %s -o %t.cu -- -I %tools
// RUN: grep -v '^// ' %t.cu | FileCheck %s
// RUN: %force shared-dynamic,shared --allow assumptions %t.cu --diff -- -I %tools | count 0
// RUN: %cpu-run -I %tools %s > %t.expected
// RUN: %cpu-run -I %tools %t.cu | diff %t.expected -
// RUN: nvcc -std=c++20 -arch=sm_90 -Werror all-warnings -Xcompiler -Wall,-Werror -G -rdc=true -c -I %tools %t.cu -o %t.o
// RUN: %clang-check -Wall -Wextra -Werror -I %tools %t.cu

// The smallest GPU sets the limit.
// RUN: %force shared-dynamic --allow assumptions --arch sm_86 %s --diff -- -I %tools | FileCheck %s --check-prefix SMALL
// SMALL:     +  auto& counts =
// SMALL-NOT: auto& totals
// SMALL:     +{{.*}}histogram<<<2, dim3(16, 16), 64 * 1024>>>

// Later passes keep the program's meaning.
// RUN: %force scope,const,collapse-index,unroll,shared-dynamic=half,shared,hoist,sink,split --allow assumptions %s -o %t.all.cu -- -I %tools
// RUN: grep -q 'histogram<<<2, dim3(16, 16), 64 \* 1024>>>.in' %t.all.cu
// RUN: %cpu-run -I %tools %t.all.cu | diff %t.expected -

// An array cannot grow into its neighbour unnoticed.
// RUN: sed 's/(\*)\[64\]/(*)[65]/' %t.cu > %t.grown.cu
// RUN: not %clang-check --cuda-device-only -I %tools %t.grown.cu 2>&1 | grep -q 'counts has outgrown'
#include "program.h"

// CHECK:      __launch_bounds__(256)
// CHECK-NEXT: __global__ void histogram(
// CHECK:      {{^}}  // Assumes that every launch passes 128 KB of dynamic shared memory
// CHECK:      {{^}}  extern __shared__ __align__(16) unsigned char histogram_slots[];
// CHECK:      {{^}}  auto& counts = *reinterpret_cast<volatile int (*)[64][256]>(histogram_slots);
// CHECK-NEXT: {{^}}  static_assert(sizeof(counts) <= 65536,
// CHECK-NEXT: counts[element][slot] = 0;
// CHECK-NEXT: {{^}}  auto& totals = *reinterpret_cast<volatile double (*)[4][8][256]>(histogram_slots + 65536);
// CHECK:      counts[value % 64][slot] = counts[value % 64][slot] + 1;
__global__ void histogram(const int* in, int* out, int n) {
  __shared__ int first[16];
  const int t = blockIdx.x * 256 + threadIdx.y * 16 + threadIdx.x;
  if (threadIdx.y == 0) first[threadIdx.x] = in[t];
  __syncthreads();
  int counts[64] = {0};
  double totals[4][8];
  for (int i = 0; i < 32; ++i) totals[i / 8][i % 8] = first[i % 16];
  for (int i = 0; i < n; ++i) {
    const int value = in[t * n + i];
    ++counts[value % 64];
    totals[value % 4][value % 8] += value;
  }
  out[t] += counts[in[t] % 64] + int(totals[in[t] % 4][t % 8]);
}

// CHECK: for (unsigned element = 0; element < bins; ++element)
constexpr size_t bins = 64;
namespace {
__global__ void unsigned_size(const int* in, int* out) {
  int seen[bins] = {};
  seen[in[threadIdx.x] % bins] = 1;
  out[threadIdx.x] += seen[in[0] % bins];
}
}

// The larger instantiation decides.
// CHECK: static_assert(sizeof(ring) <= 65536,
template <int Length>
__global__ void delay(const int* in, int* out) {
  int ring[Length];
  for (int i = 0; i < Length; ++i) ring[i] = in[i] + threadIdx.x;
  out[threadIdx.x] += ring[in[threadIdx.x] % Length];
}

// CHECK:      void run_delay(
// CHECK-NEXT: {{^}}  // The kernel keeps arrays in dynamic shared memory.
// CHECK-NEXT: {{^}}  cudaFuncSetAttribute(delay<Length>,
// CHECK-NEXT: {{^}}                       cudaFuncAttributeMaxDynamicSharedMemorySize, 64 * 1024);
// CHECK-NEXT: {{^}}  delay<Length><<<1, 128, 64 * 1024, stream>>>(in, out);
template <int Length>
void run_delay(const int* in, int* out, cudaStream_t stream) {
  delay<Length><<<1, 128, 0, stream>>>(in, out);
}

// CHECK:      {{^}}  for (int pass = 0; pass < 2; ++pass) {{[{]$}}
// CHECK:      {{^}}    histogram<<<2, dim3(16, 16), 128 * 1024>>>(in, out, 4); // Twice.
// CHECK-NEXT: {{^}}  }
// CHECK-NEXT: {{^}}  if (argc > 5) { cudaFuncSetAttribute(histogram, {{.*}}); histogram<<<1, 256, 128 * 1024>>>(in, out, 4); }
// CHECK-NEXT: {{^}}  else { cudaFuncSetAttribute(delay<16>, {{.*}}); delay<16><<<1, 128, 64 * 1024>>>(in, out); }
int main(int argc, char**) {
  const int* in = device_random<int>(512 * 4, 1);
  int* out = device_zeros<int>(512);
  for (int pass = 0; pass < 2; ++pass)
    histogram<<<2, dim3(16, 16)>>>(in, out, 4); // Twice.
  if (argc > 5) histogram<<<1, 256>>>(in, out, 4);
  else delay<16><<<1, 128>>>(in, out);
  unsigned_size<<<1, 256>>>(in, out);
  run_delay<128>(in, out, nullptr);
  run_delay<32>(in, out, nullptr);
  CHECK_LAUNCH();
  print_hash(out, 512);
}
