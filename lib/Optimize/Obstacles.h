// Says why `fix` left a kernel alone, how near it came, and what gets further.
#pragma once

#include "regtrim/Optimize/FixReport.h"

namespace regtrim {

/// The most registers that a selected instance of \p Kernel has in \p Built.
int registersIn(const Outcome &Built, llvm::ArrayRef<Instance> Instances,
                const FunctionId &Kernel);

/// Whether the best cap alone is not allowed, and would do more than the patch.
bool missesCap(const FinishedFix &Run, size_t Number);

/// Sets NotTaken in \p Entry, whose Edits and Rejected are set.
void addAlternatives(const FinishedFix &Run, size_t Number,
                     KernelReport &Entry);

/// Then sets Note and Advice, for a kernel that has no edits.
void addObstacle(const FinishedFix &Run, size_t Number, KernelReport &Entry);

/// What the cap that missesCap means would risk, as a clause.
const char *riskOfCap(const FinishedFix &Run, size_t Number);

} // namespace regtrim
