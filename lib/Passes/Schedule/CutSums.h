// Cuts giant expressions into statements, without regrouping them.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Offers the variants `cut` and `terms`.
void proposeCuts(PassContext &Ctx);

} // namespace regtrim
