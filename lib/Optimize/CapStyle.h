// Reads from a project what its caps may look like.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Optimize/FixOptions.h"

namespace regtrim {

CapStyle capStyleOf(const UnitSet &Files, const FixOptions &Fix);

} // namespace regtrim
