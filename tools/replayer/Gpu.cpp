// Opens the GPU, and launches the helper kernels.
#include "Gpu.h"

#include "regtrim/Recording/Manifest.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <utility>

namespace regtrim {

DeviceMemory::DeviceMemory(size_t Bytes) {
  CUDA_CALL(cuMemAlloc, &Address, Bytes);
}

DeviceMemory::DeviceMemory(DeviceMemory &&Other) noexcept
    : Address(std::exchange(Other.Address, 0)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): a driver that allocates can free.
DeviceMemory::~DeviceMemory() {
  if (Address)
    CUDA_TRY(cuMemFree, Address);
}

ModuleHandle loadModule(const std::string &Path) {
  CUmodule Module = nullptr;
  CUDA_CALL(cuModuleLoad, &Module, Path.c_str());
  return {Module, [](CUmodule Loaded) { CUDA_TRY(cuModuleUnload, Loaded); }};
}

int deviceAttribute(CUdevice_attribute Which) {
  int Value = 0;
  CUDA_CALL(cuDeviceGetAttribute, &Value, Which, 0);
  return Value;
}

int openGpu() {
  try {
    CUcontext Context = nullptr;
    CUDA_CALL(cuInit, 0);
    CUDA_CALL(cuDevicePrimaryCtxRetain, &Context, 0);
    CUDA_CALL(cuCtxSetCurrent, Context);
  } catch (const std::exception &Problem) {
    throw ReplayError(ReplayReply::Failure::Fatal,
                      std::string("there is no GPU to use: ") + Problem.what());
  }
  return (10 * deviceAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
         deviceAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

GpuLock::GpuLock() {
  char Bus[32] = {};
  CUDA_CALL(cuDeviceGetPCIBusId, Bus, sizeof Bus - 1, 0);
  // Not in $TMPDIR, which a batch system sets for each job.
  const std::string Path =
      "/tmp/regtrim-" + std::to_string(getuid()) + "-" + Bus + ".lock";
  File = open(Path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  flock(File, LOCK_EX);
}

GpuLock::~GpuLock() { close(File); }

HelperKernels::HelperKernels(const std::string &CubinPath)
    : Module(loadModule(CubinPath)),
      EvictionPages(
          (4 * uint64_t(deviceAttribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)) /
           PageBytes) +
          1),
      Zeros(EvictionPages * PageBytes) {
  CUDA_CALL(cuMemsetD8, Zeros.address(), 0, EvictionPages * PageBytes);
}

template <typename... Arguments>
void HelperKernels::launch(const char *Name, size_t Items,
                           Arguments... Values) {
  CUfunction Function = nullptr;
  void *Pointers[] = {&Values...};
  CUDA_CALL(cuModuleGetFunction, &Function, Module.get(), Name);
  CUDA_CALL(cuLaunchKernel, Function, Items, BlocksPerItem, 1, HelperThreads, 1,
            1, 0, nullptr, Pointers, nullptr);
}

template <typename Item>
CUdeviceptr HelperKernels::upload(const std::vector<Item> &Items) {
  const size_t Bytes = Items.size() * sizeof(Item);
  if (Bytes > ListBytes) {
    CUDA_CALL(cuStreamSynchronize, nullptr);
    List = std::make_unique<DeviceMemory>(Bytes);
    ListBytes = Bytes;
  }
  CUDA_CALL(cuMemcpyHtoD, List->address(), Items.data(), Bytes);
  return List->address();
}

void HelperKernels::restore(const std::vector<PagePair> &Pages) {
  if (!Pages.empty())
    launch("restorePages", Pages.size(), upload(Pages), PageBytes);
}

/// Has \p Fill write \p Count results, which start as zeros, on the GPU.
template <typename Result, typename Function>
static std::vector<Result> collect(size_t Count, Function Fill) {
  std::vector<Result> Results(Count);
  const DeviceMemory OnGpu(Count * sizeof(Result));
  CUDA_CALL(cuMemsetD8, OnGpu.address(), 0, Count * sizeof(Result));
  Fill(OnGpu.address());
  CUDA_CALL(cuMemcpyDtoH, Results.data(), OnGpu.address(),
            Count * sizeof(Result));
  return Results;
}

std::vector<PagePair>
HelperKernels::changed(const std::vector<PagePair> &Pages) {
  std::vector<PagePair> Changed;
  if (Pages.empty())
    return Changed;
  const auto Flags = collect<char>(Pages.size(), [&](CUdeviceptr Out) {
    launch("flagChangedPages", Pages.size(), upload(Pages), PageBytes, Out);
  });
  for (size_t Index = 0; Index < Pages.size(); ++Index)
    if (Flags[Index])
      Changed.push_back(Pages[Index]);
  return Changed;
}

std::vector<DifferenceTally>
HelperKernels::tally(const std::vector<Piece> &Pieces, Tolerance Allowed,
                     size_t Tallies) {
  return collect<DifferenceTally>(Tallies, [&](CUdeviceptr Out) {
    launch("tallyPieces", Pieces.size(), upload(Pieces), Allowed, Out);
  });
}

void HelperKernels::merge(CUdeviceptr Into, CUdeviceptr After,
                          CUdeviceptr Before, uint64_t Bytes) {
  launch("mergeChanges", 1, Into, After, Before, Bytes);
}

void HelperKernels::evictCache() {
  launch("evictCache", EvictionPages, Zeros.address(), PageBytes);
}

} // namespace regtrim
