// Compares two texts by lines or by words, and writes patches.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace regtrim {

/// A patch for `git apply` and `patch -p1`; empty if the texts are equal.
std::string unifiedDiff(llvm::StringRef Path, llvm::StringRef Old,
                        llvm::StringRef New);

/// The same for a \p Path from the top of a git work tree, with the heading
/// that makes `git apply` read it so in every directory.
std::string gitDiff(llvm::StringRef Path, llvm::StringRef Old,
                    llvm::StringRef New);

/// Lines removed plus lines added, not counting changes of indentation.
unsigned changedLines(llvm::StringRef Old, llvm::StringRef New);

/// The line of \p Old that became, or is nearest to, \p Line of \p New.
unsigned originalLine(llvm::StringRef Old, llvm::StringRef New, unsigned Line);

/// A part of the old text, and the part of the new text that takes its place.
/// Each points into its text, even if it is empty.
struct Difference {
  llvm::StringRef Old, New;
};

/// In order, and never adjacent.
std::vector<Difference> differingLines(llvm::StringRef Old,
                                       llvm::StringRef New);
/// The same in words, with each other character of ASCII on its own.
std::vector<Difference> differingWords(llvm::StringRef Old,
                                       llvm::StringRef New);

} // namespace regtrim
