// One form for the driver's several ways to launch a kernel.
#pragma once

#include "DriverState.h"

namespace regtrim {

/// A call that launches a kernel, whichever function it went through.
struct LaunchCall {
  CUfunction Handle = nullptr; ///< It may be a CUkernel.
  std::string Symbol;
  LaunchShape Shape;
  void **Parameters = nullptr, **Extra = nullptr;
  /// Takes the place of those two where the launch outlasts its call.
  std::optional<std::vector<Bytes>> CopiedArguments;
  std::vector<CUlaunchAttribute> Attributes;
  bool IsCooperative = false;
  bool IsLibraryKernel = false;

  /// Absent for any other call.
  static std::optional<LaunchCall> of(CUpti_CallbackId Call,
                                      const void *Arguments);

  /// The launch that \p Node makes with \p Given, if its kernel has a name.
  static std::optional<LaunchCall> of(CUgraphNode Node,
                                      const CUDA_KERNEL_NODE_PARAMS &Given);

  /// All but the contents of memory. Throws what keeps it from being replayed.
  Capture describe(const DriverState &State) const;
};

} // namespace regtrim
