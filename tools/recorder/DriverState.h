// Tracks the allocations, modules and textures that a capture must know of.
#pragma once

#include "regtrim/Driver/Driver.h"
#include "regtrim/Recording/Manifest.h"

#include <cupti.h>
#include <mutex>
#include <optional>

namespace regtrim {

/// Reads a call's arguments. Its per-thread-stream twin, `_ptsz`, has the same.
template <typename Parameters> const Parameters &as(const void *Arguments) {
  return *static_cast<const Parameters *>(Arguments);
}

/// What the program has made with the driver, learnt by watching its calls.
/// Thread-safe.
class DriverState {
public:
  /// Before a call: what it frees may be handed to another thread at once.
  void noteRelease(CUpti_CallbackId Call, const void *Arguments,
                   CUcontext Context);
  /// After a call that succeeded.
  void noteSuccess(CUpti_CallbackId Call, const void *Arguments,
                   CUcontext Context);
  /// Such a call also takes effect when it reports a broken graph.
  static bool endsGraph(CUpti_CallbackId Call);
  void noteModule(std::string_view Cubin);
  void forget(CUcontext Context);

  /// Those that a kernel in \p Context can reach. Throws if GPUs are peers.
  std::vector<DeviceBuffer> allocations(CUcontext Context) const;
  /// The variables of the modules that define \p Kernel; throws if none does.
  std::set<std::string> variablesBeside(const std::string &Kernel) const;
  struct TextureHandle {
    uint64_t Handle;
    bool IsSurface;
    auto operator<=>(const TextureHandle &) const = default;
  };
  /// The texture and surface objects of \p Context.
  std::set<TextureHandle> textures(CUcontext Context) const;
  /// While one is, waiting for the context would break the capture.
  bool isBuildingGraph() const;
  std::optional<int> cacheConfigOf(CUfunction Handle) const;

private:
  struct Allocation {
    uint64_t Bytes;
    CUcontext Context;
  };
  mutable std::mutex Lock;
  std::map<uint64_t, Allocation> Allocations;
  std::map<CUcontext, std::set<TextureHandle>> Textures;
  std::vector<std::vector<std::string>> ModuleVariables;
  std::multimap<std::string, size_t> ModulesOfKernel;
  std::map<const void *, int> CacheConfigs;
  int GraphsBeingBuilt = 0;
  bool UsesPeers = false;
};

} // namespace regtrim

#define DRIVER_CALL(Name) CUPTI_DRIVER_TRACE_CBID_##Name
