// Wins back the plans that were given up because they change last bits.
#pragma once

#include "Objective.h"

namespace regtrim {

/// Pins the sums of each plan that would have beaten \p Chosen: the \p Lost
/// ones, and one that is faster but wrong. Those that still beat it go to
/// \p Accepts, until that takes one.
void offerPinnedPlans(PlanEvaluator &Trials, Objective &By, const Plan &Chosen,
                      llvm::ArrayRef<Score> Lost,
                      llvm::function_ref<bool(const Plan &)> Accepts);

} // namespace regtrim
