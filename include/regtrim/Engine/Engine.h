#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Search/Problem.h"
#include "llvm/Support/Error.h"

namespace regtrim {

struct Options {
  std::string NvccPath; ///< Empty to look for it.
  std::vector<std::string> NvccArguments;
  std::vector<std::string> Architectures;
  std::vector<std::string> KernelPatterns;
  std::optional<int> BlockSize;
  unsigned Jobs = 1;
  std::string CacheDirectory; ///< Empty for no cache.
  std::string ResourceDirectory;
  /// Told what is going on, from any thread but one at a time.
  std::function<void(llvm::StringRef)> Progress;
};

struct FixOptions {
  Aim Wanted;
  /// `pass` or, with Force, `pass=variant`. Empty for all passes.
  std::vector<std::string> Passes;
  bool Force = false;
  /// Leave headers alone, as when the result goes to another file.
  bool MainFilesOnly = false;
};

/// \p Paths are files, or directories to search for `.cu` files. A file that
/// fails is listed in Report::Errors, unless all do.
llvm::Expected<Report> reportKernels(llvm::ArrayRef<std::string> Paths,
                                     const Options &Common);

llvm::Expected<Report> verifyEdit(const std::string &OldFile,
                                  const std::string &NewFile,
                                  const Options &Common);

/// Writes nothing: the patch is in Report::Changes.
llvm::Expected<Report> fixKernels(llvm::ArrayRef<std::string> Paths,
                                  const Options &Common, const FixOptions &Fix);

/// Writes no file unless each is writable and still as it was read.
llvm::Error applyChanges(llvm::ArrayRef<FileChange> Changes);

} // namespace regtrim
