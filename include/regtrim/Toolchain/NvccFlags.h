#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace regtrim {

/// The user's nvcc flags, sorted by what regtrim must do with them. Flags that
/// choose an output or a phase are dropped, so nothing is written to the
/// user's build.
struct NvccFlags {
  std::vector<std::string> Common; ///< Passed to every compile as written.
  std::vector<std::string> Architecture; ///< -arch, -code and -gencode.
  std::vector<std::string> PreIncludes;  ///< The files of -include.
  bool Relocatable = false;
  bool LinkTimeOptimised = false;

  /// Those without which nvcc might compile nothing at all.
  NvccFlags hostCompilerOnly() const;
};

/// Expands options files, and accepts joined, split and long forms alike.
llvm::Expected<NvccFlags> parseNvccFlags(llvm::ArrayRef<std::string> Arguments);

/// Splits a line that `nvcc --dryrun` printed, or an options file, into words.
std::vector<std::string> splitWords(llvm::StringRef Text);

} // namespace regtrim
