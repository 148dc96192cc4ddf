#pragma once

#include "regtrim/Passes/PassContext.h"

#include <set>

namespace regtrim {

/// The local variables and the functions that feed an approximate operation,
/// such as
/// `__sinf`, with what may be a constant. The compiler's result need not be the
/// GPU's, so an edit must not change whether it sees that constant.
std::set<const clang::Decl *> inputsOfFoldableMath(const Site &At);

/// Whether any approximate operation has an operand that is not a literal and
/// yet may be a constant, be it only a subscript or a term that makes it one.
bool mayFoldMath(const Site &At);

/// Whether an approximate operation has an operand that is no constant
/// expression, yet may be a constant once the compiler knows \p Parameters.
bool mayFoldMathGiven(const Site &At, llvm::ArrayRef<const Local *> Parameters);

} // namespace regtrim
