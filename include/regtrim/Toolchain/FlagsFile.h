// clangd's compile_flags.txt, as flags for nvcc.
#pragma once

#include "regtrim/Toolchain/CompileFlags.h"

namespace regtrim {

constexpr llvm::StringLiteral FlagsFileName = "compile_flags.txt";

/// The nearest one above \p Path, or empty.
std::string findFlagsFile(llvm::StringRef Path);

struct TranslatedFlags {
  std::vector<std::string> ForNvcc;
  /// Those that nvcc has no word for, and that may bear on the code.
  std::vector<std::string> LeftOut;
};

/// \p Text has one argument on each line, for Clang or for nvcc.
TranslatedFlags translateFlagsFile(llvm::StringRef Text);

} // namespace regtrim
