// The edits are those of fix, and no file is written.
// REQUIRES: slow, nvcc-13.0
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s pinned.cu && cp %examples/flux.cu %examples/check.h .
// RUN: echo 'passes: [reroll, shared, bounds]' > .regtrim.yaml
// RUN: regtrim explain --arch sm_90 -j1 flux.cu pinned.cu | FileCheck %s
// RUN: regtrim explain --arch sm_90 -j1 flux.cu --format json > explained.json
// RUN: cmp %examples/flux.cu flux.cu
// RUN: regtrim fix --arch sm_90 -j1 flux.cu --format json | %query \
// RUN:   "k['edits'] == __import__('json').load(open('explained.json'))['kernels'][0]['search']['edits'] != []"

// CHECK-LABEL: edge_flux [sm_90]
//       CHECK: Edits (measured by recompiling; not timed)
//  CHECK-NEXT:   next step {{.*}} regtrim fix reaches it
//       CHECK:   after {{[0-9]+}} registers, no spills

// CHECK-LABEL: pinned [sm_90]
//       CHECK:   next step {{.*}} regtrim fix does not reach it
//       CHECK:   refused
__global__ void __launch_bounds__(256) pinned(volatile double *data) {
  double row[60];
  const double first = data[0];
#pragma unroll
  for (int j = 0; j < 60; j++)
    row[j] = data[j];
#pragma unroll
  for (int j = 0; j < 60; j++)
    data[j] = row[59 - j] + first;
}
