// Takes out the guards of an earlier split.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Ends the name of a split's array.
constexpr llvm::StringLiteral ZeroSuffix = "_zero";

/// The array, if \p Statement is `if (name_zero[k] == 0) { ... }`.
const clang::VarDecl *guardArrayOf(const Item &Statement,
                                   const FunctionView &Function);

/// If the function has the guards of an earlier split, proposes to take them
/// out, or refuses, and returns true.
bool proposeUnsplit(PassContext &Ctx);

} // namespace regtrim
