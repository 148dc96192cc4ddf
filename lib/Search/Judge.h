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

  /// It builds, and costs no other kernel, instance or launch anything.
  bool Harmless = false;
  bool NewSpills = false;
  bool Overgrown = false;
  bool MeetsBudget = true;
};

class Judge {
public:
  /// Code size is compared with \p Reference.
  Judge(const Problem &Given, const FunctionId &Kernel,
        const Outcome &Reference)
      : Given(Given), Kernel(Kernel), Reference(Reference),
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
  const Outcome &Reference;
  const bool HasBudget;
};

} // namespace regtrim
