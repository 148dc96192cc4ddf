// Kernel arguments, device variables, and the launches that CUDA refuses.
// RUN: %cpu-run %s 2>%t | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=NOTE <%t
#include "Inputs/Support.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define BOUNDS __launch_bounds__(64, 2)
#else
#define BOUNDS
#endif

struct Mixed {
  char Tag;
  double Scale;
  float3 Point;
};

static __constant__ int k_zero[6];
__constant__ int Table[4] = {1, 2, 3, 4};
static __device__ int Counter = 10;

static __global__ void __maxnreg__(32)
    takeArguments(int *Out, bool Flag, signed char Small, Mixed M,
                  long long Wide) {
  Out[0] = Flag, Out[1] = Small, Out[2] = M.Tag * M.Scale * M.Point.z;
  Out[3] = Wide >> 40;
  M.Tag = 0;
}

extern "C" __global__ void useVariables() {
  Counter += k_zero[5] + Table[0] + Table[3];
}

__global__ void BOUNDS bounded(int *Runs) { atomicAdd(Runs, 1); }
template <int N> __global__ void __launch_bounds__(N) boundedBy(int *Runs) {
  atomicAdd(Runs, 1);
}

__device__ void holdShared() {
  __shared__ char Held[47 * 1024];
  Held[0] = 1;
}
__global__ void nearlyFull(int *Runs) {
  holdShared();
  ++*Runs;
}

static void outcome(const char *Label, int *Runs) {
  printf("%s: %s, %d ran\n", Label, cudaGetErrorString(cudaGetLastError()),
         *Runs);
  *Runs = 0;
}

int main() {
  int *Out = zeros(4);
  bool Flag = true;
  signed char Small = -3;
  Mixed M{2, 1.5, make_float3(0, 0, 7)};
  long long Wide = 9LL << 40;
  void *Arguments[] = {&Out, &Flag, &Small, &M, &Wide};
  cudaLaunchKernel(takeArguments, 2, 1, Arguments);
  print("arguments", Out, 4);
  // CHECK: arguments: 1 -3 21 9

  int Hundred = 100, Result = 0;
  cudaMemcpyToSymbol(Table, &Hundred, sizeof(int), 3 * sizeof(int));
  useVariables<<<1, 1>>>();
  cudaMemcpyFromSymbol(&Result, Counter, sizeof(int));
  print("variables", &Result, 1);
  // CHECK-NEXT: variables: 111

  int *Runs = zeros(1);
  cudaMemcpyToSymbol(Table, &Hundred, sizeof(int), 4 * sizeof(int));
  outcome("past a symbol", Runs);
  // CHECK-NEXT: past a symbol: invalid argument, 0 ran

  bounded<<<1, dim3(8, 8)>>>(Runs);
  outcome("at the bound", Runs);
  // CHECK-NEXT: at the bound: no error, 64 ran
  bounded<<<1, dim3(5, 13)>>>(Runs);
  outcome("over the bound", Runs);
  // CHECK-NEXT: over the bound: invalid argument, 0 ran
  // NOTE: refused to launch {{.*}}bounded{{.*}}: the block exceeds its __launch_bounds__
  void *RunsArgument[] = {&Runs};
  cudaLaunchKernel((const void *)boundedBy<32>, 1, 33, RunsArgument);
  outcome("over a template's bound", Runs);
  // CHECK-NEXT: over a template's bound: invalid argument, 0 ran

  nearlyFull<<<1, dim3(32, 33)>>>(Runs);
  outcome("large block", Runs);
  // CHECK-NEXT: large block: invalid configuration argument, 0 ran
  nearlyFull<<<0, 1>>>(Runs);
  outcome("empty grid", Runs);
  // CHECK-NEXT: empty grid: invalid configuration argument, 0 ran

  nearlyFull<<<1, 1, 1024>>>(Runs);
  outcome("48 KiB", Runs);
  // CHECK-NEXT: 48 KiB: no error, 1 ran
  nearlyFull<<<1, 1, 1025>>>(Runs);
  outcome("over 48 KiB", Runs);
  // CHECK-NEXT: over 48 KiB: invalid argument, 0 ran
  // NOTE: refused to launch {{.*}}nearlyFull{{.*}}: too much shared memory
  cudaFuncSetAttribute(nearlyFull, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       2048);
  nearlyFull<<<1, 1, 2048>>>(Runs);
  outcome("opted in", Runs);
  // CHECK-NEXT: opted in: no error, 1 ran
}
