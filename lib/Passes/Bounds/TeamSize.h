// Whether a Kokkos team computes the same whatever its size.
#pragma once

#include "regtrim/Passes/Caps.h"

namespace regtrim {

/// Whether the body only spreads loops over its team, so that the size of the
/// team cannot show in the results.
bool ignoresTeamSize(const KernelToCap &Kernel);

} // namespace regtrim
