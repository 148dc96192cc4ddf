// Medians, and Student's interval for a ratio of times.
#include "regtrim/Replay/Statistics.h"

#include <algorithm>
#include <cmath>

using namespace llvm;

namespace regtrim {

double median(std::vector<double> Samples) {
  assert(!Samples.empty() && "nothing has no median");
  std::sort(Samples.begin(), Samples.end());
  return (Samples[(Samples.size() - 1) / 2] + Samples[Samples.size() / 2]) / 2;
}

/// The two-sided 95% point of Student's t. Past the table it errs wide.
static double criticalValue(size_t Freedom) {
  constexpr double Table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447,
                              2.365,  2.306, 2.262, 2.228, 2.201};
  return Table[std::min(Freedom, std::size(Table)) - 1];
}

Timing estimate(ArrayRef<TimePair> Rounds, double Noise) {
  assert(!Rounds.empty() && "a timing needs a round");
  const auto Count = static_cast<double>(Rounds.size());
  double Original = 0, Candidate = 0, Squares = 0;
  for (const TimePair &Each : Rounds) {
    Original += std::log(Each.Original) / Count;
    Candidate += std::log(Each.Candidate) / Count;
  }
  const double Mean = Original - Candidate;
  for (const TimePair &Each : Rounds)
    Squares += std::pow(std::log(Each.Original / Each.Candidate) - Mean, 2);
  const double Margin = Rounds.size() < 2
                            ? INFINITY
                            : criticalValue(Rounds.size() - 1) *
                                  std::sqrt(Squares / (Count - 1) / Count);
  return {.Microseconds = std::exp(Candidate),
          .OriginalMicroseconds = std::exp(Original),
          .Speedup = std::exp(Mean),
          .Low = std::exp(Mean - Margin),
          .High = std::exp(Mean + Margin),
          .Noise = Noise};
}

double noiseOf(const Timing &Self) {
  return std::max({LeastNoise, Self.High - 1, (1 / Self.Low) - 1});
}

} // namespace regtrim
