#pragma once

#include "regtrim/Toolchain/Compile.h"

namespace regtrim {

/// A unit's device code, compiled with line information.
struct LineBuild {
  KernelTable Kernels; ///< Before any link.
  std::string Cubin, Ptx;
  /// What the compiler saw in front of each path, if it compiled edited text.
  std::string Mirror;

  /// The real path of a file that the line information of \p Source names, or
  /// empty if that file is not the user's.
  std::string userFile(llvm::StringRef Spelled, const Unit &Source) const;
};

/// Compiles \p Source with \p Edited in place of the files on disk.
llvm::Expected<LineBuild> compileWithLines(const Unit &Source,
                                           const Sources &Edited,
                                           const Cache &Results);

} // namespace regtrim
