#pragma once

#include "regtrim/Core/Candidate.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/ResourceLog.h"
#include "regtrim/Toolchain/Unit.h"

namespace regtrim {

/// What the compiler made of a text. That the text does not compile is a
/// result.
struct Compilation {
  bool Succeeded = false;
  std::string Diagnostics;
  KernelTable Kernels;
  std::string ObjectPath = {};  ///< Of relocatable code, if that was kept.
  double Seconds = 0;           ///< What it took when it was not in the cache.
  FunctionTable Functions = {}; ///< Of relocatable code, for its link.
};

/// Where to keep what a compile makes; null for nowhere.
struct Shelves {
  const ScratchDirectory *Cubins = nullptr, *Ptx = nullptr, *Objects = nullptr;
};

/// Compiles the device code of \p Source with \p Edited in place of the files
/// on disk. Fails only if the compiler cannot be run, is killed, or outlasts
/// \p MostSeconds, unless that is 0.
llvm::Expected<Compilation> compileDeviceCode(const Unit &Source,
                                              const Sources &Edited,
                                              const Cache &Results,
                                              Shelves Keep = {},
                                              double MostSeconds = 0);

/// Compiles host and device code to an object, as the user's build does, and
/// makes sure that every edited file was the one read. Reports no kernels.
llvm::Expected<Compilation> compileWholeUnit(const Unit &Source,
                                             const Sources &Edited,
                                             const Cache &Results);

} // namespace regtrim
