// nvcc's front end folds a variable that is made a constant. That can round
// differently, or draw a warning.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Core/ProjectIndex.h"

namespace regtrim {

/// Whether \p Variable can become a constant that holds \p Value unnoticed.
Legality checkFolding(const Local &Variable, const clang::Expr &Value,
                      const FunctionView &Function, const TargetFacts &Target);

} // namespace regtrim
