// What is expected of a build that cannot be timed.
#pragma once

#include "regtrim/Core/Figures.h"

namespace regtrim {

/// Above 1, the occupancy that \p After gains is expected to outweigh the work
/// that it adds. It is no speed-up.
double meritOf(const Figures &After, const Figures &Before);

/// Whether more occupancy pays only where it costs next to nothing.
bool hasEnoughWarps(const Figures &Kernel);

} // namespace regtrim
