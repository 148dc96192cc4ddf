// REQUIRES: nvdisasm
// RUN: %explain --arch sm_90 --sass --format json %s | %query \
// RUN:   "k['spill_stores'] > 100 and not k['spills_inferred']" \
// RUN:   "sum(line['spill_stores'] for line in k['lines']) == k['spill_stores']" \
// RUN:   "sum(line['spill_loads'] for line in k['lines']) == k['spill_loads']" \
// RUN:   "max(k['lines'], key=lambda line: line['spill_stores'])['line'] == 25" \
// RUN:   "max(k['lines'], key=lambda line: line['spill_loads'])['line'] == 28" \
// RUN:   "any('STL' in step['text'] and not step['spill'] for step in k['sass'])" \
// RUN:   "[cause['name'] for cause in k['stack_causes']] == ['lookup']"
// RUN: %explain --arch sm_90 --sass %s | FileCheck %s

//      CHECK: Machine code, with live registers (measured)
//      CHECK: // line 25: wide[j] = in[j];
//      CHECK: STL {{.*}} // spill
//      CHECK: Spills (measured)
//  CHECK-DAG:   line 25 {{[1-9][0-9]+}} B stored
//      CHECK:   line 21 32 B for lookup
// CHECK-NEXT:   the rest is for spills

__global__ void __launch_bounds__(1024, 2) tight(const volatile float *in, volatile float *out, int pick) {
  float wide[64], lookup[8];
  for (int j = 0; j < 8; j++) lookup[j] = in[j];
#pragma unroll
  for (int j = 0; j < 64; j++)
    wide[j] = in[j];
#pragma unroll
  for (int j = 0; j < 64; j++)
    out[j] = wide[j];
  out[64] = lookup[pick];
}
