// A block size counts as known only if no launch can be larger.
// RUN: %force bounds=block %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: grep -v '^ *//' %t.cu | FileCheck --check-prefix=CODE --implicit-check-not=__launch_bounds__ %s

#ifndef BLOCK
#define BLOCK 128
#endif

// CODE: SHAPED_BOUNDS __launch_bounds__(192)
__global__ void shaped(float* p) { *p = 1; }

// CODE: TWICE_BOUNDS __launch_bounds__(512)
__global__ void twice(float* p) { *p = 1; }

// CODE: INSPECTED_BOUNDS __launch_bounds__(96)
__global__ void inspected(float* p) { *p = 1; }

// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} has no size that is constant in every build
__global__ void reshaped(float* p) { *p = 1; }

// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} has no size that is constant in every build
__global__ void configured(float* p) { *p = 1; }

// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} its address is taken
__global__ void pointed_to(float* p) { *p = 1; }

// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} it is extern "C"
extern "C" __global__ void exported(float* p) { *p = 1; }

// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} code that this build leaves out names it
__global__ void also_when_big(float* p) { *p = 1; }

// CHECK-DAG: :[[@LINE+1]]: refused: {{.*}} the given files do not launch it
__global__ void idle(float* p) { *p = 1; }

#define BOUNDED __launch_bounds__(64)
// CODE: #define BOUNDED __launch_bounds__(64)
// CHECK-DAG: :[[@LINE+1]]: refused: a macro holds the kernel's annotation
__global__ void BOUNDED by_macro(float* p) { *p = 1; }

// CODE: __launch_bounds__(64) declared(
__global__ void __launch_bounds__(64) declared(float* p);
// CHECK-DAG: :[[@LINE+1]]: refused: another declaration of the kernel carries its annotation
__global__ void declared(float* p) { *p = 1; }

int main(int count, char**) {
  float* p = nullptr;
  int rows = 6;
  dim3 shape(16, rows, 2), changed(16, 4);
  shaped<<<1, shape>>>(p);
  twice<<<1, 64>>>(p);
  twice<<<1, 512>>>(p);
  cudaFuncSetCacheConfig(inspected, cudaFuncCachePreferL1);
  inspected<<<1, 96>>>(p);
  if (count > 1) changed.y = 32;
  reshaped<<<1, changed>>>(p);
  configured<<<1, BLOCK>>>(p);
  pointed_to<<<1, 64>>>(p);
  void* arguments[] = {&p};
  void* kernels[] = {reinterpret_cast<void*>(pointed_to)};
  cudaLaunchKernel(kernels[0], 1, 1024, arguments);
  exported<<<1, 64>>>(p);
  also_when_big<<<1, 64>>>(p);
#ifdef BIG
  also_when_big<<<1, 1024>>>(p);
#endif
  by_macro<<<1, 64>>>(p);
  declared<<<1, 64>>>(p);
}
