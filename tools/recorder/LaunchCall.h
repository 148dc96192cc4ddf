// One form for the driver's several ways to launch a kernel.
#pragma once

#include "DriverState.h"

#include <span>

namespace regtrim {

/// A call that launches a kernel, whichever function it went through.
struct LaunchCall {
  CUfunction Handle = nullptr; ///< It may be a CUkernel.
  std::string Symbol;
  LaunchShape Shape;
  void **Parameters = nullptr, **Extra = nullptr;
  std::span<const CUlaunchAttribute> Attributes;
  bool IsCooperative = false;
  bool IsLibraryKernel = false;

  /// Absent for any other call.
  static std::optional<LaunchCall> of(CUpti_CallbackId Call,
                                      const void *Arguments);

  /// All but the contents of memory. Throws what keeps it from being replayed.
  Capture describe(const DriverState &State) const;
};

} // namespace regtrim
