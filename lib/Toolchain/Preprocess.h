// Asks the compiler which files, macros and directories a unit has.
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

/// Fails with the compiler's own diagnostics if preprocessing does.
llvm::Expected<Preprocessing> preprocess(const Unit &Source);

/// What preprocess() would give if \p Unsaved were on disk.
llvm::Expected<Preprocessing> preprocessUnsaved(const Unit &Source,
                                                const Sources &Unsaved);

} // namespace regtrim
