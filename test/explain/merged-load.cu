// One instruction loads both `gain` and `limit`, and has the line of `limit`. Only `gain` lives on.
// REQUIRES: nvcc-13.0
// RUN: regtrim explain --no-database --arch sm_80 --no-search --block-size 32 %s | FileCheck %s
// CHECK:      relax [sm_80]
// CHECK-NEXT:   At 32 threads a block, registers do not limit this kernel.
// CHECK-NEXT:   Its occupancy of 50% is limited by its small blocks, of which a multiprocessor holds at most 32.
// CHECK:        limited by {{.*}}; fewer than {{[0-9]+}} registers gain nothing at 32 threads a block
// CHECK:      What is live there
// CHECK-NOT:    {{ }}limit{{ }}
// CHECK:        loaded, 64-bit gain{{ }}
// CHECK-NOT:    {{ }}limit{{ }}
// CHECK:        exact double division
// CHECK-NEXT:   remedy: multiply by a reciprocal
__global__ void relax(const double* in, double* out, int rounds) {
  __shared__ __align__(16) double gain;
  __shared__ double limit;
  __shared__ double row[32];
  for (int r = 0; r < rounds; ++r) {
    if (threadIdx.x == 0) { gain = in[r]; limit = in[r + 64]; }
    __syncthreads();
    if (limit < 0) break;
    row[threadIdx.x] = gain * r;
    double x = exp(in[threadIdx.x + r]) / in[threadIdx.x];
    out[threadIdx.x] = x * gain + row[31 - threadIdx.x];
    __syncthreads();
  }
}
