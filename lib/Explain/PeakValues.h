#pragma once

#include "regtrim/Explain/KernelSource.h"
#include "regtrim/MachineCode/Liveness.h"

namespace regtrim {

/// Says what each register holds where the most are live.
Peak describePeak(const SassListing &Listing, const BlockGraph &Graph,
                  const Liveness &Live, const KernelSource &Source,
                  unsigned ParameterOffset);

} // namespace regtrim
