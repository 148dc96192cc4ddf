#pragma once

#include "regtrim/Toolchain/Nvcc.h"

#include <set>

namespace regtrim {

/// One source file on one architecture, as nvcc's preprocessor sees it.
struct Unit {
  std::string File; ///< As the user named it.
  Architecture Arch;
  /// Flags for this file alone, which follow the user's.
  std::vector<std::string> ExtraFlags;

  /// The -D, -U and -std flags of the device pass.
  std::vector<std::string> LanguageFlags;
  std::vector<std::string> PreIncludes;
  std::vector<std::string> UserIncludeDirs;
  /// The rest of the search path, in order: the toolkit's and the system's.
  std::vector<std::string> SystemIncludeDirs;
  /// Every file read, by absolute path as the preprocessor spelled it.
  std::vector<std::string> Dependencies;
  /// The real paths of those outside SystemIncludeDirs.
  std::set<std::string> UserFiles;
  /// Covers the compiler, its flags and the content of every dependency.
  std::string Fingerprint;

  std::string ToolDirectory; ///< Where ptxas and nvlink are.
  bool Debug = false;
  bool FastMath = false;
  bool Contracts = false;

  /// With \p Flags added, which must not change what the preprocessor reads.
  Unit withFlags(llvm::ArrayRef<std::string> Flags) const;
};

/// Fails with the compiler's own diagnostics if preprocessing does.
llvm::Expected<Unit> scanUnit(const Nvcc &Compiler, llvm::StringRef File,
                              const Architecture &Arch,
                              llvm::ArrayRef<std::string> ExtraFlags = {});

/// The prerequisites of the make rule that `nvcc -M` printed.
std::vector<std::string> parseDependencies(llvm::StringRef Rule);

} // namespace regtrim
