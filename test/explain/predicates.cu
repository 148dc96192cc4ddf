// A value that is written and read under one predicate is not live above that.
// REQUIRES: nvdisasm
// RUN: %explain --arch sm_90 --sass --format json %s > %t.json
// RUN: nvcc -arch=sm_90 -cubin %s -o %t.cubin
// RUN: %python %S/Inputs/against_nvdisasm.py %t.cubin < %t.json > %t.txt
// RUN: %python -c "*_, ours, theirs = open(r'%t.txt').read().split(); assert int(ours) < int(theirs)"
// RUN: %query < %t.json "[v['line'] for v in k['peak']['values'] if v['inferred']['kind'] == 'loaded'] == [13]"

__global__ void guarded(volatile float *data, float *plain, int count, unsigned mask) {
#pragma unroll 1
  for (int turn = 0; turn < count; turn++) {
    float row[8];
    for (int j = 0; j < 8; j++) row[j] = data[j];
    for (int j = 7; j >= 0; j--) data[8 + j] = row[j];
    for (int j = 0; j < 4; j++)
      if (mask >> threadIdx.x & 1 << j) plain[turn + 64 * j] += 1;
  }
}
