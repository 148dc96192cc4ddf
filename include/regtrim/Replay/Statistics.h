// Turns repeated timings into a speed-up with a confidence interval.
#pragma once

#include "regtrim/Core/RunResult.h"
#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace regtrim {

/// No comparison is trusted below this fraction.
constexpr double LeastNoise = 0.01;

double median(std::vector<double> Samples);

/// The times of one round, in which the two took turns.
struct TimePair {
  double Original = 0, Candidate = 0;
};

/// The geometric mean of the rounds' ratios, with Student's interval. Rounds
/// must be independent. One round alone bounds nothing.
Timing estimate(llvm::ArrayRef<TimePair> Rounds, double Noise);

/// The noise that \p Self, the original timed against itself, shows.
double noiseOf(const Timing &Self);

} // namespace regtrim
