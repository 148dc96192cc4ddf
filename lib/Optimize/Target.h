// Describes the compilers, architectures and kernels to the passes.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Optimize/FixOptions.h"

namespace regtrim {

/// What the passes need to know of \p Measured, and the caps that serve
/// the aim. A kernel with no caps has nothing to gain.
TargetFacts describeTarget(const UnitSet &Files, const Outcome &Measured,
                           const FixOptions &Fix);

/// Whether the instance calls code that was not linked with it. A cap on it
/// could then break the user's link.
bool callsUnlinkedCode(const UnitSet &Files, size_t Number);

} // namespace regtrim
