#pragma once

#include "Bench.h"

namespace regtrim {

using Field = std::vector<Plan>;

/// The best of the compiler alone is shown even where it needs an `--allow`.
enum class CapChoice : char { Allowed, Any };

/// The plans that are open to one kernel, whatever judges them.
class Moves {
public:
  Moves(Bench &Trials, const FunctionId &Kernel, CapChoice Choice);

  /// The kinds of cap that hold the kernel to \p Level registers; for 0, the
  /// annotations that set no cap.
  std::vector<Step> capsAt(int Level) const;
  /// \p Rewrite under \p Cap. An unnamed cap is none.
  Plan capped(Plan Rewrite, const Step &Cap) const;
  /// Every variant of every pass on its own: in the functions that only this
  /// kernel runs, and also in those that it shares. Those that edit where most
  /// is live come first, and the effort sets how many there are.
  Field singleRewrites() const;

  Plan merge(Plan Into, const Plan &Other) const;
  /// \p Steps less one step or less one function's edits, in every way, and
  /// with the plainest kind of its cap.
  Field reductions(const Plan &Steps) const;

  /// The instance of the kernel that spills most, or else has most registers.
  Resources heaviestIn(const Outcome &Built) const;

  /// The register counts worth capping at, from high to low.
  const std::vector<int> Levels;
  /// An annotation may be in the patch, and not only the yardstick.
  bool MayAnnotate = false;

private:
  llvm::ArrayRef<Candidate> offers(const FunctionId &Function,
                                   const Recipe &After = {}) const;

  Bench &Trials;
  const Problem &Given;
  const FunctionId Kernel;
  const CapChoice Choice;
  /// The functions worth rewriting: the kernel and its larger helpers.
  std::vector<FunctionId> Bodies;
};

/// Whether \p Steps has a step of the pass that \p Single applies.
bool usesPassOf(const Plan &Steps, const Plan &Single);

/// \p Steps without one step, for each of its steps in order.
std::vector<std::pair<Step, Plan>> withoutEachStep(const Plan &Steps);

} // namespace regtrim
