// What fix does with each verdict on its own patch.
// REQUIRES: nvdisasm, nvcc-13.0
// RUN: rm -rf %t && mkdir %t && cd %t

// Under --force the verdict is only printed. Here a guard comes between a product
// and its sum, which only the machine code shows.
// RUN: %force split %S/Inputs/cross-product.cu -o split.cu | FileCheck %s --check-prefix=FORCED
// FORCED: results contraction: multiplies and adds are fused differently at cross-product.cu:15
// FORCED: It may change the last bits of results
// RUN: %exits 1 regtrim verify --arch sm_90 --same-results --format json %S/Inputs/cross-product.cu split.cu | grep '"results": "contraction"'
// RUN: regtrim verify --arch sm_90 --format json %S/Inputs/cross-product.cu split.cu -- -fmad=false | grep '"results": "same"'

// An edit that computes something else is dropped even then. A line number is a cause that regtrim
// can name, also in a kernel that the edit only moves. It takes any other for a fault of its own.
// RUN: %force outline=all %s --kernel moves_lines --diff 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG-NOT: @@
// WRONG-DAG: outline withheld: it changes the results of '{{.*}}_its_line'
// WRONG-DAG: warning: 'stores_its_line' computes with line numbers, so edits that
// WRONG-DAG: makes 'hides_its_line' compute something else. {{.*}} that is a fault in regtrim: please report it, with the file and `--passes outline
// WRONG-NOT: @@
__global__ void moves_lines(const double* in, double* out) {
  out[0] = exp(in[0]) + exp(in[1]);
  out[1] = exp(in[2]) + exp(in[3]);
}
constexpr int Here = __LINE__;
__global__ void stores_its_line(int* line) { *line = Here; }
typedef char Padding[__LINE__];
__global__ void hides_its_line(int* line) { *line = sizeof(Padding); }

// A kernel that cannot be checked gets no patch, not even a cap, until that is allowed.
// RUN: %exits 1 regtrim fix --arch sm_90 --diff --passes bounds --max-regs 24 --allow spills %s --kernel samples 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNCHECKED
// UNCHECKED: left alone no edit that helps is known to keep its results
// UNCHECKED: ruled out 24 registers
// UNCHECKED-NEXT: its results: undecided: 'tex.
// UNCHECKED-NEXT: --allow contraction accepts that
// RUN: regtrim fix --arch sm_90 --diff --passes bounds --max-regs 24 --allow spills,unchecked %s --kernel samples 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALLOWED
// ALLOWED-DAG: results undecided
// ALLOWED-DAG: __maxnreg__(24)
__global__ void samples(cudaTextureObject_t image, const float* in, float* out) {
  float a[30];
  for (int k = 0; k < 30; ++k) a[k] = in[threadIdx.x + 64 * k];
  out[threadIdx.x] = texCubemap<float>(image, threadIdx.x, 1, 2);
  for (int k = 0; k < 30; ++k) out[threadIdx.x + 64 * k + 64] = a[k] * a[29 - k] - a[0] * a[k / 2];
}

// A pass that is meant to change rounding is held to a tolerance.
// RUN: %force reassociate=fine --allow rounding %s --kernel regrouped --diff 2>&1 | FileCheck %s --check-prefix=ROUNDING
// ROUNDING: results rounding: close but not equal
__global__ void regrouped(const float* in, float* out) {
  const int i = threadIdx.x;
  out[i] = 0.3f * (in[i] + in[i + 1] + in[i + 2] + in[i + 3] + in[i + 4] + in[i + 5] + in[i + 6] + in[i + 7]) +
           0.7f * (in[i + 4] + in[i + 5] + in[i + 6] + in[i + 7] + in[i + 8] + in[i + 9] + in[i + 10] + in[i + 11]);
}
