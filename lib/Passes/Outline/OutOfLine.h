// The variant of outline that keeps a large helper from being inlined.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// The `helpers` variant of outline.
void proposeOutOfLine(PassContext &Ctx, Origins &Values, unsigned FileScope);

} // namespace regtrim
