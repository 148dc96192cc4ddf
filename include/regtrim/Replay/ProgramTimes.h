// Predicts a program's GPU time from the replays of its patched kernels.
#pragma once

#include "regtrim/Core/Report.h"

namespace regtrim {

/// Lists the kernels that \p Patch edits or that have \p LeastShare of the
/// time.
ProgramTimes predictProgramTimes(const RecordReport &Recorded,
                                 const Report &Patch, double LeastShare);

} // namespace regtrim
