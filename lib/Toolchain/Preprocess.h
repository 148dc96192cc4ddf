#pragma once

#include "regtrim/Toolchain/Unit.h"

namespace regtrim {

/// What a compiler says of how it reads a file. See Unit for the fields.
struct Preprocessing {
  std::vector<std::string> LanguageFlags, PreIncludes;
  std::vector<std::string> UserIncludeDirs, SystemIncludeDirs;
  /// Every file, by absolute path as the preprocessor spelled it.
  std::vector<std::string> Reads;
  std::string ToolDirectory;
  bool Debug = false, FastMath = false, Contracts = false;
};

/// \p Command is that of \p Source. Fails with the compiler's own diagnostics
/// if preprocessing does.
llvm::Expected<Preprocessing> preprocess(const Unit &Source,
                                         llvm::ArrayRef<std::string> Command);

} // namespace regtrim
