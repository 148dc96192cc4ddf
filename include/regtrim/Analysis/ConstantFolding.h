#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// A const variable with a constant value is folded by the compiler's front
/// end, which can round differently or draw a warning. Refuses \p Variable if
/// that may happen when it holds \p Value, and says whether it did.
bool refuseIfFoldingShows(const Local &Variable, const clang::Expr &Value,
                          Site &At);

} // namespace regtrim
