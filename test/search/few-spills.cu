// A cap that spills a few bytes is shown, and --max-spill accepts it in fix and verify.
// REQUIRES: nvcc-13.0
// DEFINE: %{options} = --no-database --arch sm_80 -j1 --block-size 128
// RUN: regtrim fix %{options} --passes split,bounds --effort low %s -o %t.out.cu | FileCheck %s --implicit-check-not='no cap'
// CHECK: 64 registers with 16 B of spill stores, occupancy 50%, from __launch_bounds__(128, 8)
// CHECK: --max-spill 16

// RUN: regtrim fix %{options} --passes bounds --max-regs 64 --max-spill 16 --format json %s -o %t.cu | %query \
// RUN:   "k['after']['registers'] == 64 and k['after']['spill_stores'] == 16"
// RUN: %exits 1 regtrim verify %{options} --max-spill 15 %s %t.cu | FileCheck %s --check-prefix=WORSE
// WORSE: horner [sm_80]: worse
// WORSE: only the spills are worse, and --max-spill 16 accepts them
// RUN: regtrim verify %{options} --max-spill 16 %s %t.cu | grep 'horner .sm_80.: better'
__global__ void horner(const double* c, double* out, int n, int depth) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  double r = out[i], w = 1, h[25];
  for (int j = 0; j < 25; ++j) h[j] = c[i + j * n];
  for (int k = 0; k < depth; ++k) {
    for (int j = 0; j < 25; ++j) w += h[j] *= r;
    r = w * r + c[i + k];
    out[i + k] = r;
  }
}
