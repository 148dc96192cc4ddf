#pragma once

#include "regtrim/Analysis/Locals.h"

namespace regtrim {

/// "a", "a and b", "a, b and c".
std::string listed(llvm::ArrayRef<const Local *> Variables);

/// \p Sentence as `//` lines of a readable length, with no final line break.
std::string asComment(const llvm::Twine &Sentence);

/// Whether \p Node is a call of __builtin_assume.
bool isAssumption(const clang::Stmt &Node);

} // namespace regtrim
