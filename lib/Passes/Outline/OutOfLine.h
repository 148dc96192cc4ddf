#pragma once

#include "regtrim/Analysis/Origins.h"
#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// The `helpers` variant of outline.
void proposeOutOfLine(Site &At, Origins &Values, unsigned FileScope);

/// A toolkit function whose inlined code is long, such as exp.
bool isHeavyMath(const clang::FunctionDecl &Callee);

} // namespace regtrim
