// Weighs the occupancy that a build gains against the work that it adds. Above
// 1, the gain is expected to outweigh the work. It is not a speed-up.
#pragma once

#include "regtrim/Core/Figures.h"
#include "regtrim/Core/ResultsCheck.h"

namespace regtrim {

/// From here on, more occupancy pays only where it costs next to nothing.
constexpr double EnoughOccupancy = 0.625;

/// By what factor the price of a patch to \p Before counts against its benefit.
double weightOfPrice(const Figures &Before);

/// From the machine code alone, in which a loop counts once.
double estimatedBenefit(const Figures &Before, const Figures &After);

/// From what \p Before and \p Counted have \p Executed. \p After is that build,
/// or that build under a cap.
double countedBenefit(const Figures &Before, const Figures &After,
                      const Figures &Counted,
                      const ResultsCheck::ExecutedCounts &Executed);

} // namespace regtrim
