// The stack and the hidden costs come from the PTX, and need no nvdisasm.
// RUN: %explain --arch sm_90 %s | FileCheck %s

#include <cstdio>

struct Table {
  float entries[16];
};

__device__ __noinline__ void fill(float *pair) { pair[0] = pair[threadIdx.x & 1]; }

// CHECK-LABEL: frames [sm_90]
//       CHECK: Stack frame of {{[0-9]+}} B (causes inferred)
//  CHECK-NEXT:   line [[@LINE+6]] 128 B for dynamic: it is indexed with a run-time value at line [[@LINE+10]]
//  CHECK-NEXT:   line [[@LINE+4]] 64 B for table: a copy of this parameter is indexed with a run-time value at line [[@LINE+10]]
//   CHECK-DAG:   B for the slow path of sin, cos or tan
//   CHECK-DAG:   B for the arguments of printf
//   CHECK-DAG:   8 B for pair: it has its address passed to fill
__global__ void frames(Table table, float *data, int pick) {
  float dynamic[32], unrolled[8], pair[2] = {data[0], data[1]};
  for (int j = 0; j < 32; j++) dynamic[j] = data[j];
  for (int j = 0; j < 8; j++) unrolled[j] = data[40 + j];
  fill(pair);
  data[0] = dynamic[pick] + unrolled[3] + pair[0];
  table.entries[pick] += 1;
  data[1] = table.entries[pick + 1];
  data[2] = sinf(data[2]);
  if (pick < 0) printf("%d\n", pick);
}
//   CHECK-NOT:   unrolled
//       CHECK: Hidden costs
//  CHECK-NEXT:   line 23 fill is not inlined
//       CHECK:   line 27 sin, cos and tan have a slow path
//       CHECK:   line 28 printf is a real call

#define THIRD 0.3333

// CHECK-LABEL: costs [sm_90]
//   CHECK-NOT: Stack frame
//       CHECK: Hidden costs
__global__ void costs(float *data, double *precise, int *counts, long long *totals) {
  // CHECK-NEXT: line [[@LINE+2]] the constant 0.1 makes this arithmetic double
  // CHECK-NEXT: remedy:
  data[0] = data[1] * 0.1 + data[2];
  // CHECK-NEXT: line [[@LINE+2]] the constant THIRD makes this arithmetic double
  // CHECK-NEXT: remedy:
  data[3] *= THIRD;
  // None of these is an accident, or costs anything.
  data[4] = data[5] * 0.1f;
  data[6] = 0.5 * data[7];
  precise[0] = data[8] * 0.1;
  counts[0] = counts[1] / 7;
  data[9] = __fdividef(data[10], data[11]);
  // CHECK-NEXT: line [[@LINE+2]] exact float division
  // CHECK-NEXT: remedy:
  data[12] = data[13] / data[14];
  // CHECK-NEXT: line [[@LINE+2]] an exact double square root
  // CHECK-NEXT: remedy:
  precise[1] = sqrt(precise[2]);
  // CHECK-NEXT: line [[@LINE+2]] integer division by a variable
  // CHECK: remedy: make the divisor
  counts[2] = counts[3] % counts[4];
  // CHECK: line [[@LINE+2]] 64-bit integer division by a variable
  // CHECK-NEXT: remedy:
  totals[0] = totals[1] / totals[2];
}
// CHECK-EMPTY:
//  CHECK-NEXT: Occupancy steps
