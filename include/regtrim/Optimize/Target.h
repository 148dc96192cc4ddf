#pragma once

#include "regtrim/Measure/UnitSet.h"

namespace regtrim {

/// What the passes need to know of \p Measured, and the caps that serve
/// the aim. A kernel with no caps has nothing to gain.
TargetFacts factsOf(const Project &Files, const Outcome &Measured,
                    const FixOptions &Fix);

/// Whether the instance calls code that was not linked with it. A cap on it
/// could then break the user's link.
bool isUnsettled(const Project &Files, size_t Number);

} // namespace regtrim
