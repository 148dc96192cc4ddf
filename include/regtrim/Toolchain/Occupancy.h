// What an architecture makes of a compiled kernel and its launches.
#pragma once

#include "regtrim/Core/ProjectIndex.h"

namespace regtrim {

/// The limits of the architecture with this \p Level (90 for sm_90), if known.
std::optional<TargetFacts::Architecture> limitsOf(int Level);

/// What the toolkit's calculator says of a kernel in blocks of \p Threads.
std::optional<Occupancy> computeOccupancy(int Level, const Resources &Used,
                                          int Threads, int DynamicShared = 0,
                                          std::optional<int> CarveOut = {});

/// The occupancy of a kernel that is launched as \p Launch says, and the
/// launches that fail.
Figures figuresOf(int Level, const Resources &Used, const LaunchModel &Launch);

} // namespace regtrim
