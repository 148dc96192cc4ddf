// No static shared memory is added where it could stop a launch, or break another build.
// RUN: %force shared=arrays %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: grep '^ *__shared__ volatile' %t.cu | FileCheck --check-prefix=MOVED --implicit-check-not=bins %s
// RUN: nvcc -arch=sm_90 -DTILE=109 -DSTAGED -cubin %t.cu -o %t.cubin

// The figures follow the carve-out that the host asks for.
// RUN: regtrim report --arch sm_90 --format json --kernel 'prefers_l1' %s | %query "k['limited_by'] == ['shared memory', 'carve-out']"
// RUN: regtrim report --arch sm_90 --kernel 'prefers_l1' %s | grep 'shared memory, as the host code prefers L1 cache'

#ifndef TILE
#define TILE 32
#endif
#define THREADS 256
constexpr int Fixed = 32;

// CHECK-DAG: no more shared memory for configurable: another build may give it more static shared memory
__global__ void configurable(int* p) {
  __shared__ volatile int tile[TILE * TILE];
  int bins[8] = {};
  bins[p[0]] = tile[p[1]];
  p[2] = bins[p[3]];
}

__device__ int stage(int at) {
  __shared__ volatile int staged[12000];
  return staged[at];
}

// CHECK-DAG: no more shared memory for calls_when_staged: another build may give it more static shared memory
__global__ void calls_when_staged(int* p) {
  int bins[8] = {};
  bins[p[0]] = 1;
  p[2] = bins[p[3]];
#ifdef STAGED
  p[4] = stage(p[5]);
#endif
}

// CHECK-DAG: no more shared memory for instantiated: another build may give it more static shared memory
template <int Side> __global__ void instantiated(int* p) {
  __shared__ volatile int tile[Side * Side];
  int bins[8] = {};
  bins[p[0]] = tile[p[1]];
  p[2] = bins[p[3]];
}

// CHECK-DAG: no more shared memory for opts_in: the host may reserve all shared memory for dynamic use
__global__ void opts_in(int* p) { int bins[8] = {}; bins[p[0]] = 1; p[2] = bins[p[3]]; }
// CHECK-DAG: :[[@LINE+1]]: refused: 'bins' needs more shared memory than the block can spare
__global__ void opts_in_to_much(int* p) { int bins[8] = {}; bins[p[0]] = 1; p[2] = bins[p[3]]; }
// CHECK-DAG: no more shared memory for prefers_l1: the host prefers L1 cache
__global__ void prefers_l1(int* p) { int bins[8] = {}; bins[p[0]] = 1; p[2] = bins[p[3]]; }
// CHECK-DAG: no more shared memory for carved: the host prefers L1 cache
__global__ void carved(int* p) { int bins[8] = {}; bins[p[0]] = 1; p[2] = bins[p[3]]; }
// CHECK-DAG: no more shared memory for cooperative: a cooperative launch needs room for all its blocks
__global__ void __launch_bounds__(512) cooperative(int* p) { int bins[8] = {}; bins[p[0]] = 1; p[2] = bins[p[3]]; }

// MOVED: __shared__ volatile int bins[8][THREADS];
__global__ void fixed(int* p) {
  __shared__ volatile int tile[Fixed * Fixed];
  int bins[8] = {};
  bins[p[0]] = tile[p[1]];
  p[2] = bins[p[3]];
}

// MOVED: __shared__ volatile int bins[8][256];
__global__ void prefers_shared(int* p) {
  int bins[8] = {};
  bins[p[0]] = 1;
  p[2] = bins[p[3]];
}

int main(int count, char**) {
  int* p = nullptr;
  void* arguments[] = {&p};
  configurable<<<1, 256>>>(p);
  calls_when_staged<<<1, 256>>>(p);
  instantiated<TILE><<<1, 256>>>(p);
  cudaFuncSetAttribute(opts_in, cudaFuncAttributeMaxDynamicSharedMemorySize, count);
  opts_in<<<1, 256>>>(p);
  cudaFuncSetAttribute(opts_in_to_much, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024);
  opts_in_to_much<<<1, 256>>>(p);
  cudaFuncSetCacheConfig(prefers_l1, cudaFuncCachePreferL1);
  prefers_l1<<<1, 128>>>(p);
  cudaFuncSetAttribute(carved, cudaFuncAttributePreferredSharedMemoryCarveout, count);
  carved<<<1, 256>>>(p);
  cudaLaunchCooperativeKernel((void*)cooperative, 16 * count, 64, arguments);
  fixed<<<1, THREADS>>>(p);
  cudaFuncSetCacheConfig(prefers_shared, cudaFuncCachePreferShared);
  prefers_shared<<<1, 256>>>(p);
}
