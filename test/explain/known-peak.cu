// Volatile accesses keep their order, so what is live at each is known.
// REQUIRES: nvdisasm
// RUN: %explain --arch sm_90 --sass --format json %s > %t.json
// RUN: %python %S/Inputs/values.py < %t.json | FileCheck %s
// RUN: %explain --arch sm_80 --format json %s | %python %S/Inputs/values.py | FileCheck %s
// RUN: nvcc -arch=sm_90 -cubin %s -o %t.cubin
// RUN: %python %S/Inputs/against_nvdisasm.py %t.cubin < %t.json
// RUN: %query < %t.json "all(k['registers_with_line_info'] == k['registers'] and not k['notes'] for k in kernels)" \
// RUN:   "all(sum(k['peak']['inferred']['kinds'].values()) == k['peak']['live'] for k in kernels)"

#include "Inputs/gather.cuh"

__global__ void two_arrays(const volatile float *in, volatile float *out) {
  float few[4], many[24];
  for (int j = 0; j < 4; j++)
    few[j] = in[j];
  for (int j = 0; j < 24; j++)
    many[j] = in[4 + j];
  float last = in[28];
  out[0] = last;
  for (int j = 0; j < 24; j++)
    out[1 + j] = many[j];
  for (int j = 0; j < 4; j++)
    out[25 + j] = few[j];
}
// CHECK-LABEL: two_arrays peaks at known-peak.cu:{{19|20}}
//  CHECK-NEXT:   24 loaded is_variable 'many[]' known-peak.cu:18
//  CHECK-NEXT:   4 loaded is_variable 'few[]' known-peak.cu:16
//   CHECK-DAG:   1 loaded is_variable 'last' known-peak.cu:19
//   CHECK-DAG:   2 address wide is_variable '{{in|out}}'
//   CHECK-DAG:   1 convention 'the stack pointer'

__device__ inline void relay(const volatile double *from, volatile double *to) {
  fold(from, to);
}

__global__ void inlined(const volatile double *in, volatile double *out) {
  out[40] = in[40];
  relay(in, out);
  out[41] = in[41];
}
// CHECK-LABEL: inlined peaks at gather.cuh:{{16|17}} < known-peak.cu:34 < known-peak.cu:39
//  CHECK-NEXT:   40 loaded wide is_variable 'held[]' gather.cuh:16 < known-peak.cu:34 < known-peak.cu:39

#define TAKE(name, at) float name = in[at]
#define TAKE_PAIR(a, b, at) float a = in[at]; int b = counts[at]

__global__ void macros(const volatile float *in, const volatile int *counts, volatile float *out) {
  TAKE(alpha, 0);
  TAKE_PAIR(beta, gamma, 1);
  TAKE(delta, 2);
  out[0] = delta;
  out[1] = gamma;
  out[2] = beta;
  out[3] = alpha;
}
// CHECK-LABEL: macros peaks at known-peak.cu:5{{[1-3]}}
//   CHECK-DAG:   1 loaded is_variable 'alpha' known-peak.cu:49
//   CHECK-DAG:   1 loaded is_variable 'beta' known-peak.cu:50
//   CHECK-DAG:   1 loaded is_variable 'gamma' known-peak.cu:50

struct Fields {
  int count;
  const float *weights;
  const volatile double *samples;
};

__global__ void looping(Fields data, double *out) {
  const float scale = weigh(data.weights, threadIdx.x);
  double sum = 0, window[6];
#pragma unroll 1
  for (int step = 0; step < data.count; step++) {
    for (int j = 0; j < 6; j++)
      window[j] = data.samples[step + j];
    for (int j = 5; j >= 0; j--)
      sum = sum * window[j] + static_cast<double>(scale * step);
  }
  out[threadIdx.x] = sum;
}
// CHECK-LABEL: looping peaks at
//  CHECK-NEXT:   12 loaded wide is_variable 'window[]' known-peak.cu:74
//   CHECK-DAG:   1 computed loop_invariant {{.*}}scale' gather.cuh:8 < known-peak.cu:69
//   CHECK-DAG:   2 computed wide is_variable 'sum' known-peak.cu:76
//   CHECK-DAG:   2 address wide 'pointer into data.samples[]'

__device__ __noinline__ void copy_twelve(const volatile float *from, volatile float *to) {
  float batch[12];
  for (int j = 0; j < 12; j++)
    batch[j] = from[j];
  for (int j = 11; j >= 0; j--)
    to[j] = batch[j];
}

__global__ void calling(const volatile float *in, volatile float *out) {
  float kept[9];
  for (int j = 0; j < 9; j++)
    kept[j] = in[j];
  copy_twelve(in + threadIdx.x, out);
  for (int j = 0; j < 9; j++)
    out[20 + j] = kept[j];
}
// CHECK-LABEL: calling peaks at known-peak.cu:{{89|91}} < known-peak.cu:98
//  CHECK-NEXT:   12 loaded is_variable 'batch[]' known-peak.cu:89
//  CHECK-NEXT:   9 loaded is_variable 'kept[]' known-peak.cu:97
