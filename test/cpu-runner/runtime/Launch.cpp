// Checks a launch against the limits of sm_90, then runs its blocks in order.
#include "Block.h"
#include "Errors.h"
#include "IndexVariables.h"
#include "Module.h"
#include "Report.h"
#include "SharedMemory.h"
#include "cpu-runner/HostApi.h"

#include <cstdio>
#include <map>
#include <vector>

using namespace cpu_runner;

namespace {
struct Configuration {
  dim3 Grid;
  dim3 Block;
  size_t SharedBytes;
  cudaStream_t Stream;
};
} // namespace

/// A stack, because evaluating a kernel's arguments may launch another kernel.
static std::vector<Configuration> &pendingLaunches() {
  static std::vector<Configuration> Pending;
  return Pending;
}

static std::map<const Kernel *, size_t> &dynamicSharedLimits() {
  static std::map<const Kernel *, size_t> Limits;
  return Limits;
}

static bool isWithin(dim3 Size, dim3 Limit) {
  return Size.x != 0 && Size.y != 0 && Size.z != 0 && Size.x <= Limit.x &&
         Size.y <= Limit.y && Size.z <= Limit.z;
}

/// The program gets only the error code, which does not say what was wrong.
static cudaError_t refuse(const Kernel &K, cudaError_t Error,
                          const char *Reason) {
  std::fprintf(stderr, "cpu-runner: note: refused to launch %s: %s\n", K.Name,
               Reason);
  return recordError(Error);
}

static cudaError_t checkLaunch(const Kernel &K, dim3 Grid, dim3 Size,
                               size_t DynamicBytes) {
  const unsigned Threads = Size.x * Size.y * Size.z;
  if (!isWithin(Grid, {0x7fffffff, 65535, 65535}) ||
      !isWithin(Size, {1024, 1024, 64}) || Threads > 1024)
    return refuse(K, cudaErrorInvalidConfiguration,
                  "impossible grid or block size");
  if (Threads > K.MaxThreads)
    return refuse(K, cudaErrorInvalidValue,
                  "the block exceeds its __launch_bounds__");

  // A real toolchain rejects this when it builds the program.
  const size_t StaticBytes = staticSharedBytes(K);
  if (StaticBytes > DefaultSharedLimit)
    fail("%s has %zu bytes of static shared memory; the limit is %zu", K.Name,
         StaticBytes, DefaultSharedLimit);
  const auto Limit =
      dynamicSharedLimits().try_emplace(&K, DefaultSharedLimit - StaticBytes);
  if (DynamicBytes > Limit.first->second)
    return refuse(K, cudaErrorInvalidValue, "too much shared memory");
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                             void **Arguments, size_t SharedBytes,
                             cudaStream_t) {
  const Kernel *K = findKernel(Stub);
  if (!K)
    return recordError(cudaErrorInvalidDeviceFunction);
  if (const cudaError_t Error = checkLaunch(*K, Grid, Block, SharedBytes))
    return Error;

  gridDim = Grid;
  blockDim = Block;
  resizeDynamicShared(SharedBytes);
  cpu_runner::Block Scheduler(*K, Arguments, Block.x * Block.y * Block.z);
  for (blockIdx.z = 0; blockIdx.z != Grid.z; ++blockIdx.z)
    for (blockIdx.y = 0; blockIdx.y != Grid.y; ++blockIdx.y)
      for (blockIdx.x = 0; blockIdx.x != Grid.x; ++blockIdx.x) {
        poisonShared(*K, SharedBytes);
        Scheduler.run();
      }
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

cudaError_t cudaFuncSetAttribute(const void *Stub, cudaFuncAttribute Attribute,
                                 int Value) {
  const Kernel *K = findKernel(Stub);
  if (!K)
    return recordError(cudaErrorInvalidDeviceFunction);
  if (Attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || Value < 0 ||
      staticSharedBytes(*K) + size_t(Value) > OptInSharedLimit)
    return recordError(cudaErrorInvalidValue);
  dynamicSharedLimits()[K] = size_t(Value);
  return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 Grid, dim3 Block, size_t SharedBytes,
                                     cudaStream_t Stream) {
  pendingLaunches().push_back({Grid, Block, SharedBytes, Stream});
  return 0;
}

/// The host stub of a kernel calls this, and then cudaLaunchKernel.
extern "C" unsigned __cudaPopCallConfiguration(dim3 *Grid, dim3 *Block,
                                               size_t *SharedBytes,
                                               cudaStream_t *Stream) {
  if (pendingLaunches().empty())
    fail("a kernel was called without <<<>>>");
  const Configuration Top = pendingLaunches().back();
  pendingLaunches().pop_back();
  *Grid = Top.Grid;
  *Block = Top.Block;
  *SharedBytes = Top.SharedBytes;
  *Stream = Top.Stream;
  return 0;
}
