// The edits are those of fix, and no file is written.
// REQUIRES: nvcc-13.0
// RUN: rm -rf %t && mkdir %t && cp %s %t/search.cu && cd %t
// RUN: regtrim explain --arch sm_90 -j1 search.cu | FileCheck %s
// RUN: regtrim explain --arch sm_90 -j1 search.cu --format json > explained.json
// RUN: cmp %s search.cu
// RUN: regtrim fix --arch sm_90 -j1 search.cu --format json | %query \
// RUN:   "all(k['edits'] == e['search']['edits'] for k, e in zip(kernels, __import__('json').load(open('explained.json'))['kernels']))" \
// RUN:   "k['edits']"

// CHECK-LABEL: movable [sm_90]
//       CHECK: Edits (measured by recompiling; not timed)
//  CHECK-NEXT:   next step {{.*}} regtrim fix reaches it
//       CHECK:   after {{[0-9]+}} registers, no spills
__global__ void __launch_bounds__(256) movable(const float *in, float *out, int n) {
  float kept[28], sum = 0;
#pragma unroll
  for (int j = 0; j < 28; j++)
    sum += kept[j] = in[j * n + threadIdx.x];
#pragma unroll
  for (int j = 0; j < 28; j++)
    sum = sum * sum + kept[j];
  out[threadIdx.x] = sum;
}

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
