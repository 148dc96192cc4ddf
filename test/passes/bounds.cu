// Bounds are added, tightened and loosened, in a form that other builds accept.
// RUN: %force bounds --max-regs 64 %s -o %t.cu 2>&1 | FileCheck --check-prefix=LOG %s
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %force bounds --max-regs 64 %t.cu --diff | count 0

// RUN: %force bounds --max-regs 32 %t.cu -o %t.tight.cu
// RUN: grep -v '^ *//' %t.tight.cu | FileCheck --check-prefix=TIGHT %s
// RUN: nvcc -arch=sm_80 -Werror all-warnings -cubin %t.tight.cu -o %t.cubin
// RUN: %clang-check -Werror --cuda-device-only %t.tight.cu
// RUN: %cpu-run %t.tight.cu

// Going back leaves no trace of the tighter cap.
// RUN: %force bounds --max-regs 64 %t.tight.cu -o %t.back.cu
// RUN: diff %t.cu %t.back.cu
// LOG-NOT: withheld

// CHECK: __global__ void IF_SM90(__launch_bounds__(128, 8)) bare(
// TIGHT: #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
// TIGHT: __global__ void IF_SM90(__launch_bounds__(128, 16)) bare(
__global__ void bare(float* p) { p[threadIdx.x] = 1; }

// CHECK: IF_ELSE_SM90(__launch_bounds__(256, 4), __launch_bounds__(1024, 1)) too_loose(
static __global__ void __launch_bounds__(1024, 1) too_loose(float* p) { p[threadIdx.x] = 1; }

// CHECK: __launch_bounds__(512, IF_ELSE_SM90(2, 4))
__global__ void __launch_bounds__(512, 4) too_tight(float* p) { p[threadIdx.x] = 1; }

constexpr int Threads = 256;

// CHECK: __launch_bounds__(Threads, IF_ELSE_SM90(Threads == 256 ? 4 : 0, 0))
__global__ void __launch_bounds__(Threads) named(float* p) { p[threadIdx.x] = 1; }

// CHECK: template <class T>
// CHECK-NEXT: __global__ void IF_SM90(__launch_bounds__(256, 4)) templated(
template <class T>
__global__ void templated(T* p) {
  p[threadIdx.x] = 1;
}

// CHECK: __global__ void IF_SM90(__maxnreg__(64)) any_size(
// TIGHT: IF_SM90(__maxnreg__(32)) any_size(
__global__ void any_size(float* p) { p[threadIdx.x] = 1; }

int main(int count, char**) {
  float* p = nullptr;
  cudaMalloc(&p, 4096);
  bare<<<1, 128>>>(p);
  too_loose<<<1, 256>>>(p);
  too_tight<<<1, 512>>>(p);
  named<<<1, Threads>>>(p);
  templated<<<1, 64>>>(p);
  templated<<<1, 256>>>(reinterpret_cast<int*>(p));
  any_size<<<1, 1024 * count>>>(p);
  return cudaGetLastError() != cudaSuccess;
}
