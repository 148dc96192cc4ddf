// The replayer's hold on the GPU: memory, modules, a lock and helper kernels.
#pragma once

#include "Kernels.h"
#include "regtrim/Driver/Driver.h"
#include "regtrim/Recording/Protocol.h"

#include <memory>

namespace regtrim {

/// A failure of a kind that regtrim tells apart.
struct ReplayError : std::runtime_error {
  ReplayError(ReplayReply::Failure Kind, const std::string &Message)
      : std::runtime_error(Message), Kind(Kind) {}
  ReplayReply::Failure Kind;
};

/// Device memory that is freed with this object.
class DeviceMemory {
public:
  explicit DeviceMemory(size_t Bytes);
  DeviceMemory(DeviceMemory &&Other) noexcept;
  ~DeviceMemory();
  CUdeviceptr address() const { return Address; }

private:
  CUdeviceptr Address = 0;
};

using ModuleHandle = std::shared_ptr<CUmod_st>;
ModuleHandle loadModule(const std::string &Path);

/// Makes the first GPU's context current, and returns its level: 90 for sm_90.
int openGpu();
int deviceAttribute(CUdevice_attribute Which);

/// Keeps this user's other replayers off the GPU, as they would spoil a timing.
class GpuLock {
public:
  GpuLock();
  GpuLock(const GpuLock &) = delete;
  ~GpuLock();

private:
  int File;
};

/// The kernels of Kernels.cu. All work goes to the default stream, in order.
class HelperKernels {
public:
  explicit HelperKernels(const std::string &CubinPath);

  void restore(const std::vector<PagePair> &Pages);
  /// Those of \p Pages that differ from their copies.
  std::vector<PagePair> changed(const std::vector<PagePair> &Pages);
  std::vector<DifferenceTally> tally(const std::vector<Piece> &Pieces,
                                     Tolerance Allowed, size_t Tallies);
  /// Writes to \p Into the bytes in which \p After differs from \p Before.
  void merge(CUdeviceptr Into, CUdeviceptr After, CUdeviceptr Before,
             uint64_t Bytes);
  /// Also keeps the GPU busy while the host queues the next launch.
  void evictCache();

private:
  template <typename... Arguments>
  void launch(const char *Name, size_t Items, Arguments... Values);
  /// Valid until the next call.
  template <typename Item> CUdeviceptr upload(const std::vector<Item> &List);

  ModuleHandle Module;
  size_t EvictionPages;
  DeviceMemory Zeros;
  std::unique_ptr<DeviceMemory> List;
  size_t ListBytes = 0;
};

} // namespace regtrim
