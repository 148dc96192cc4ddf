// Asks git about a work tree, its revisions, and what a patch would make of it.
#pragma once

#include "regtrim/Support/Overlay.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <set>
#include <string>

namespace regtrim {

/// Returns what git prints. If it fails, its messages are the error.
llvm::Expected<std::string> askGit(llvm::StringRef Directory,
                                   llvm::ArrayRef<std::string> Arguments);

/// The entries of a listing that was asked for with -z.
llvm::SmallVector<llvm::StringRef> fieldsOf(llvm::StringRef Listing);

llvm::Expected<std::string> commitNamed(llvm::StringRef WorkTree,
                                        llvm::StringRef Revision);

/// The real paths in the git work tree around \p Directory that differ from
/// \p Revision, committed or not. A submodule counts as one.
llvm::Expected<std::set<std::string>> changedSince(llvm::StringRef Revision,
                                                   llvm::StringRef Directory);

/// The git work tree that holds the file \p Source: the one around \p Start if
/// that does, since the file may be in a submodule. With none, \p Start.
std::string projectRoot(llvm::StringRef Start, llvm::StringRef Source);

/// Another version of the user's files, as what it changes in the work tree.
/// Getting it writes nothing there, nor to git's index.
struct TreeEdits {
  std::string Root; ///< Where the names were relative to.
  FileEdits Files;
  /// Files that git does not know or ignore. Both versions have them, since a
  /// build may have made them, but only the work tree compiles them.
  std::set<std::string> Untracked;
};

llvm::Expected<TreeEdits> editsOfRevision(const std::string &WorkTree,
                                          const std::string &Revision);

/// The patch applies in the working directory, or at the top of its work tree.
llvm::Expected<TreeEdits> editsOfPatch(const std::string &PatchFile);

} // namespace regtrim
