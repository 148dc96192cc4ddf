#pragma once

#include "regtrim/Core/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// YAML in clang-tidy's form, from which clang-apply-replacements makes exactly
/// \p Changes. Fails where it would make anything else.
llvm::Expected<std::string> exportFixes(llvm::ArrayRef<FileChange> Changes);

} // namespace regtrim
