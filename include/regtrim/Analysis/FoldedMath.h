// The compiler computes approximate math on a constant more exactly than the
// GPU does. So an edit must not change whether it sees such a constant.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Core/ProjectIndex.h"

#include <set>

namespace regtrim {

/// The local variables and the functions that may bring a constant to an
/// approximate operation, such as `__sinf`.
std::set<const clang::Decl *> inputsOfFoldableMath(const FunctionView &Function,
                                                   const TargetFacts &Target);

/// Whether any approximate operation has an operand that is not a literal and
/// yet may be a constant, be it only a subscript or a term that makes it one.
bool mayFoldMath(const FunctionView &Function, const TargetFacts &Target);

} // namespace regtrim
