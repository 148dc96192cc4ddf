// Compiles a unit with edited text, and reads the figures of its kernels.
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
  /// What a link with -dlto takes in place of ObjectPath; otherwise empty.
  std::string LtoPath = {};
  DefinitionTable Definitions = {}; ///< Of relocatable code, for its link.
};

/// Where to keep what a compile makes; null for nowhere.
struct ArtifactDirs {
  const ScratchDirectory *Cubins = nullptr, *Ptx = nullptr, *Objects = nullptr;
};

/// Compiles the device code of \p Source with \p Edited in place of the files
/// on disk. Fails only if the compiler cannot be run, is killed, or outlasts
/// \p MostSeconds, unless that is 0.
llvm::Expected<Compilation> compileDeviceCode(const Unit &Source,
                                              const Sources &Edited,
                                              const Cache &Results,
                                              ArtifactDirs Keep = {},
                                              double MostSeconds = 0);

/// Compiles host and device code to an object, as the user's build does, and
/// makes sure that every edited file was the one read. Reports no kernels.
llvm::Expected<Compilation> compileWholeUnit(const Unit &Source,
                                             const Sources &Edited,
                                             const Cache &Results);

/// Compiles \p Edited only as far as PTX, and heeds no warning. Empty if it
/// does not compile. \p Source must be compiled by nvcc.
llvm::Expected<std::string> compileToPtx(const Unit &Source,
                                         const Sources &Edited,
                                         const Cache &Results,
                                         double MostSeconds);

enum class LineInformation : char { With, Without };

/// A unit's device code as PTX and as machine code.
struct ReadableBuild {
  KernelTable Kernels; ///< Before any link.
  std::string Cubin, Ptx;
  /// What the compiler saw in front of each path, if it compiled edited text.
  std::string OverlayRoot;

  /// The real path of a file that the line information of \p Source names, or
  /// empty if that file is not the user's.
  std::string userFile(llvm::StringRef Spelled, const Unit &Source) const;
};

/// Compiles \p Source with \p Edited in place of the files on disk.
llvm::Expected<ReadableBuild>
compileForReading(const Unit &Source, const Sources &Edited,
                  const Cache &Results,
                  LineInformation Lines = LineInformation::With);

} // namespace regtrim
