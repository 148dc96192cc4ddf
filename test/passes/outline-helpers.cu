// RUN: %force outline=helpers %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force outline=helpers %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -rdc=true -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefix RDC
// RUN: %clang-check -Wall -Werror --cuda-device-only %t.cu

// CHECK: {{^}}static __device__ __attribute__((noinline)) double own(
static __device__ double own(double x) { return exp(x) * tgamma(x); }

// CHECK: {{^}}__device__ EXPORTED_NOINLINE double exported(
__device__ double exported(double x) { return exp(x) / log(x); }

// CHECK: {{^}}static __device__ double small(
static __device__ double small(double x) { return x * x; }

// LOG-DAG: :[[@LINE+1]]: refused: it stays inline: a caller passes it what may be a constant
static __device__ double folded(double x) { return exp(x) + log(x); }

// LOG-DAG: :[[@LINE+1]]: refused: it stays inline: it is __forceinline__
static __device__ __forceinline__ double forced(double x) { return exp(x) - log(x); }

// LOG-DAG: :[[@LINE+1]]: refused: it stays inline: it may synchronise
static __device__ double voting(double x) { return exp(x) + log(x) + __activemask(); }

// LOG-DAG: :[[@LINE+1]]: refused: it stays inline: it may return a constant
static __device__ double floored(double x) { return x > 0 ? exp(x) * log(x) : 1.3; }

// RDC:     .entry
// RDC-NOT: exported
// RDC:     own
// RDC-NOT: exported
__global__ void caller(double* p, double* q) {
  p[0] = own(p[1]) + own(p[2]) + exported(p[3]) + exported(p[4]) + small(p[5]) + small(p[6]);
  q[1] = folded(p[8]) + folded(1.3) + forced(p[9]) + forced(p[10]) + voting(p[11]) + voting(p[12]);
  q[0] = sin(floored(p[13])) + floored(p[14]);
}
