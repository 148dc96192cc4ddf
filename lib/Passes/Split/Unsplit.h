// Takes out the guards of an earlier split.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// End the name of a split's array, and start the comment on it.
constexpr llvm::StringLiteral ZeroSuffix = "_zero";
constexpr llvm::StringLiteral ZeroComment = "// All zeros";

/// If the function has the guards of an earlier split, proposes to take them
/// out, or refuses, and returns true.
bool proposeUnsplit(PassContext &Ctx);

} // namespace regtrim
