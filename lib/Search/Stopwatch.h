#pragma once

#include "Bench.h"

namespace regtrim {

/// A compiled plan, as it ran on the recording.
struct Pace {
  /// 0 if the plan may not be chosen whatever its output.
  double Speedup = 0;
  /// What the speedup is at least and at most, noise included.
  double Low = 0, High = 0;
  bool SameOutput = false; ///< As far as it was compared.

  unsigned ChangedLines = 0;

  bool isEligible() const { return Speedup > 0 && SameOutput; }
};

/// Replays plans for one kernel. It remembers its answers, so a search that is
/// run again from the start takes the same path.
class Stopwatch {
public:
  Stopwatch(Bench &Trials, FunctionId Kernel)
      : Trials(Trials), Kernel(std::move(Kernel)) {}

  /// \p Steps must have been measured, and exactly if \p Thorough.
  const Pace &paceOf(const Plan &Steps, bool Thorough = false);

  /// The fastest of the plans whose output was not the same, if any.
  std::optional<Plan> fastestRejected() const;

private:
  Pace measure(const Trial &Compiled, bool Thorough);
  bool isRunnable(const Trial &Compiled) const;

  Bench &Trials;
  const FunctionId Kernel;
  std::map<std::pair<Plan, bool>, Pace> Paces;
  double Fastest = 0;
};

} // namespace regtrim
