// Finds how a build's machine code fuses each sum of the source.
#pragma once

#include "Trials.h"
#include "regtrim/Core/SumFusion.h"

namespace regtrim::emu {

/// The first build of \p Runs is the one to trace. The second computes the same
/// with labelled sums.
SumFusions traceLabelledSums(Runner &Runs,
                             const std::deque<Trials::KeptInput> &Inputs);

} // namespace regtrim::emu
