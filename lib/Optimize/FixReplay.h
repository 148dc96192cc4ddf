#pragma once

#include "regtrim/Optimize/FixReport.h"

namespace regtrim {

/// Replays the final builds afresh for \p Result, and withholds a patch that
/// does not hold up.
llvm::Error replayFix(const FinishedFix &Run, const Sources &Edited,
                      Replays &Recorded, Report &Result);

} // namespace regtrim
