#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

/// A patch for `git apply` and `patch -p1`; empty if the texts are equal.
std::string unifiedDiff(llvm::StringRef Path, llvm::StringRef Old,
                        llvm::StringRef New);

/// Lines removed plus lines added, not counting changes of indentation.
unsigned changedLines(llvm::StringRef Old, llvm::StringRef New);

/// The line of \p Old that became, or is nearest to, \p Line of \p New.
unsigned originalLine(llvm::StringRef Old, llvm::StringRef New, unsigned Line);

} // namespace regtrim
