#pragma once

#include "regtrim/Core/ProjectIndex.h"

namespace regtrim {

/// The limits of the architecture with this \p Level (90 for sm_90), if known.
std::optional<TargetFacts::Architecture> limitsOf(int Level);

/// What the toolkit's calculator says of a kernel in blocks of \p Threads.
std::optional<Occupancy> computeOccupancy(int Level, const Resources &Used,
                                          int Threads, int DynamicShared = 0);

} // namespace regtrim
