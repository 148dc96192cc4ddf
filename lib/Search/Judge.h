#pragma once

#include "Bench.h"

namespace regtrim {

/// A measured plan, as it serves the aim for one kernel.
struct Score {
  Plan Steps;
  unsigned ChangedLines = 0;
  /// Sums and maxima over the kernel's selected instances.
  double Occupancy = 0;
  int Spills = 0;
  int Stack = 0;
  int Registers = 0;
  double Merit = 1; ///< Their product.

  /// It builds, and costs no other kernel, instance or launch anything.
  bool Harmless = false;
  bool NewSpills = false;
  bool Costly = false; ///< Some instance is expected to lose.
  bool HasEnoughWarps = true;
  bool MeetsBudget = true;
};

class Judge {
public:
  /// Unless it \p WeighsWork, it goes by occupancy and spills alone.
  Judge(const Problem &Given, const FunctionId &Kernel, bool WeighsWork)
      : Given(Given), Kernel(Kernel), WeighsWork(WeighsWork),
        HasBudget(Given.Wanted.hasBudgetFor(Kernel, Given.Instances)) {}

  Score score(const Plan &Steps, const Trial &Measured) const;

  bool isAcceptable(const Score &One) const;
  /// Whether \p One is acceptable and serves the aim better, size aside.
  bool beats(const Score &One, const Score &Other) const;
  /// Beats it, or ties with a smaller patch.
  bool isPreferable(const Score &One, const Score &Other) const;
  /// Orders plans that fall short by how near they come.
  static bool isCloser(const Score &One, const Score &Other);

private:
  const Problem &Given;
  const FunctionId &Kernel;
  const bool WeighsWork, HasBudget;
};

} // namespace regtrim
