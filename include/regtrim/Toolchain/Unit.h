// A translation unit, and the commands that compile it.
#pragma once

#include "regtrim/Core/Candidate.h"
#include "regtrim/Support/Overlay.h"
#include "regtrim/Toolchain/CudaCompiler.h"

#include <functional>
#include <set>

namespace regtrim {

/// One source file on one architecture, as its compiler's preprocessor sees it.
struct Unit {
  CudaCompiler Compiler;
  std::string File; ///< As the compiler is given it.
  std::string Name; ///< As messages call it.
  Architecture Arch;
  /// Flags for this file alone, which follow the user's.
  std::vector<std::string> ExtraFlags;

  /// The -D, -U and -std flags of the device pass.
  std::vector<std::string> LanguageFlags;
  std::vector<std::string> PreIncludes;
  std::vector<std::string> UserIncludeDirs; ///< Absolute.
  /// The rest of the search path, in order: the toolkit's and the system's.
  std::vector<std::string> SystemIncludeDirs;
  /// The files read outside SystemIncludeDirs, by absolute path as the
  /// preprocessor spelled it.
  std::vector<std::string> Dependencies;
  std::set<std::string> UserFiles; ///< Their real paths.
  std::string UserContents;        ///< A hash of their text.
  /// An editor's texts of some of them, which every parse and compile reads in
  /// place of those on disk.
  Sources Unsaved;
  /// Tells by its real path whether a header is a library's, although it is
  /// outside SystemIncludeDirs.
  std::function<bool(const std::string &)> IsLibrary = [](const std::string &) {
    return false;
  };
  /// Covers the compiler, its flags and the content of every file read.
  std::string Fingerprint;

  std::string ToolDirectory; ///< Where ptxas and nvlink are.
  bool Debug = false;
  bool FastMath = false;
  bool Contracts = false;

  /// With nvcc's \p Flags added, which must not change what the preprocessor
  /// reads.
  Unit withFlags(llvm::ArrayRef<std::string> Flags) const;

  /// The command that reads the file, without a phase or an output.
  std::vector<std::string> command() const;

  /// The same with \p Edited and Unsaved in place of the files on disk. If
  /// there are any, it writes an overlay at \p Root. The unit must have been
  /// scanned.
  llvm::Expected<std::vector<std::string>>
  commandWith(Sources Edited, const std::string &Root) const;

  /// The unit as it reads from \p Tree, which has been written. The overlay's
  /// \p Searched come first, and so hide the originals however a flag spells
  /// them. Only the fields up to ExtraFlags are changed.
  Unit redirectedTo(const Overlay &Tree,
                    llvm::ArrayRef<IncludeDirectory> Searched) const;

  /// The real path of the header that \p Includer means by \p Name, which has
  /// its quotes or its brackets. Empty unless it is the project's own.
  std::string findOwnHeader(llvm::StringRef Name,
                            llvm::StringRef Includer) const;

  /// The text of one of UserFiles, saved or not.
  llvm::Expected<std::string> read(const std::string &Path) const;

  /// Whether the user's files are still as they were scanned.
  bool isUnchanged() const;
  /// Those of \p Edited that it reads.
  Sources readFrom(Sources Edited) const;
};

/// The prerequisites of the make rule that a compiler printed under -M.
std::vector<std::string> parseDependencies(llvm::StringRef Rule);

} // namespace regtrim
