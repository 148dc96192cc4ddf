// One build of a kernel, ready to run on the recorded memory.
#pragma once

#include "CaptureMemory.h"

#include <optional>

namespace regtrim {

/// An image, loaded and set up for the current capture.
///
/// Its variables lie at other addresses than the recorded ones. The recorded
/// address holds a stand-in, which stored pointers still reach: that is copied
/// to the variable before a run, and the run's changes are merged back after
/// it.
class LoadedKernel {
public:
  LoadedKernel(const KernelImage &Image, const CaptureMemory &Memory,
               HelperKernels &Tools);

  /// Runs it on the live pages with a cold cache, and returns the microseconds
  /// that it took. Throws if it faults, and ends the process after \p
  /// MostSeconds.
  double run(double MostSeconds);
  void mergeVariables();

private:
  struct Variable {
    CUdeviceptr Address = 0;
    size_t Bytes = 0;
    uint64_t RecordedAt = 0;
    bool IsConstant = false;
    std::optional<DeviceMemory> Initial;
  };
  void addFunction(const std::string &Symbol);
  void checkParameters(CUfunction Function) const;
  void applyAttributes(CUfunction Function) const;
  void launch(CUfunction Function) const;

  const CaptureMemory &Memory;
  HelperKernels &Tools;
  const unsigned AddedDynamicShared;
  LaunchShape Shape;
  ModuleHandle Module;
  std::vector<CUfunction> Functions; ///< In the order of their launches.
  std::vector<Variable> Variables;
  std::shared_ptr<CUevent_st> Start, Stop;
};

} // namespace regtrim
