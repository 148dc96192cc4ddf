// Writes a patch into the user's files, or exports it for another tool.
#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// Writes no file unless each is writable and still as it was read.
llvm::Error applyChanges(llvm::ArrayRef<FileChange> Changes);

/// A warning for each file with other hard links, which keep the old text.
std::vector<std::string> hardLinkWarnings(llvm::ArrayRef<FileChange> Changes);

/// A warning for each mistyped `regtrim:` comment in the files that \p Result
/// names.
std::vector<std::string> commentWarnings(const Report &Result);

/// YAML in clang-tidy's form, from which clang-apply-replacements makes exactly
/// \p Changes. Fails where it would make anything else.
llvm::Expected<std::string> exportFixes(llvm::ArrayRef<FileChange> Changes);

} // namespace regtrim
