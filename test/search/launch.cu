// A kernel whose block needs more registers than there are is repaired, spills or not.
// REQUIRES: nvcc-13.0
// DEFINE: %{options} = --no-database --arch sm_86 -j1
// RUN: regtrim fix %{options} --passes bounds --format json %s -o %t.cu | %query \
// RUN:   "k['before']['failed_launches'] and not k['after']['failed_launches']" \
// RUN:   "k['after']['registers'] == 64 and k['after']['spill_stores'] == 488" \
// RUN:   "[edit['summary'] for edit in k['edits']] == ['__launch_bounds__(1024)']"

// One that stays broken is a finding.
// RUN: %exits 1 regtrim fix %{options} --passes const %s -o %t.out.cu | FileCheck %s --check-prefix=BROKEN
// BROKEN: left alone no edit lets its launch start

// A bound above the only launch is the cause of its spills.
// RUN: sed 's/^__global__ void/& __launch_bounds__(1024)/; s/block(32, 32)/block(32, 16)/' %s > %t.loose.cu
// RUN: regtrim fix %{options} --passes bounds %t.loose.cu | FileCheck %s --check-prefix=LOOSE
// LOOSE:      nearest miss 104 registers with no spills, occupancy 33%, from __launch_bounds__(512)
// LOOSE-NEXT: what to try {{.*}} --max-regs 128
// LOOSE-NEXT: why it spills __launch_bounds__(1024) holds it to 64 registers, but its only launch has 512 threads
// LOOSE-NEXT: limited by {{.*}} but it already spills at 64

// A patch for a few blocks says that they gain nothing from occupancy.
// RUN: sed 's/block(32, 32)/block(16, 8)/' %s > %t.few.cu
// RUN: regtrim fix %{options} --passes bounds --max-regs 80 --allow spills %t.few.cu -o %t.out.cu | FileCheck %s --check-prefix=FEW
// FEW: small grid the largest launch that regtrim sees has 64 blocks
// RUN: sed 's/grid(8, 8)/grid(8, 9)/' %t.few.cu > %t.many.cu
// RUN: regtrim fix %{options} --passes bounds --max-regs 80 --allow spills --format json %t.many.cu -o %t.out.cu | %query \
// RUN:   "k['after']['occupancy'] > k['before']['occupancy'] and 'small_grid' not in k"
__global__ void resample(const double *src, double *dst, const double *coef, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  double acc[36];
#pragma unroll
  for (int k = 0; k < 36; ++k) acc[k] = coef[k * w + x];
  for (int r = 0; r < h; ++r) {
    double v = src[r * w + x];
#pragma unroll
    for (int k = 0; k < 36; ++k) acc[k] = acc[k] * v + acc[(k + 1) % 36];
  }
#pragma unroll
  for (int k = 0; k < 36; ++k) dst[(k * h + y) * w + x] = acc[k];
}
int main() {
  dim3 block(32, 32), grid(8, 8);
  resample<<<grid, block>>>(nullptr, nullptr, nullptr, 256, 256);
}
