// The plans that are open to one kernel, whatever the objective.
#pragma once

#include "PlanEvaluator.h"

namespace regtrim {

class PlanSpace {
public:
  PlanSpace(PlanEvaluator &Trials, const FunctionId &Kernel, CapChoice Choice);

  /// The kinds of cap that hold the kernel to \p Level registers; for 0, the
  /// annotations that set no cap.
  std::vector<Step> capsAt(int Level) const;
  /// The annotations that only bound the block, if that may start a launch or
  /// end spills.
  std::vector<Step> boundsWorthTrying() const;
  /// Whether \p Steps is made of these rewrites and caps alone.
  bool holds(const Plan &Steps) const;
  /// \p Rewrite under \p Cap. An unnamed cap is none.
  Plan capped(Plan Rewrite, const Step &Cap) const;
  /// Every variant of every pass on its own: in the functions that only this
  /// kernel runs, and also in those that it shares. Those that edit where most
  /// is live come first, and the effort sets how many there are.
  Plans singleRewrites() const;
  /// Those of them that pay at any occupancy, and all those at once.
  Plans workSavingRewrites() const;

  /// \p Rewrite together with each of \p Singles whose pass it does not use.
  Plans combine(const Plan &Rewrite, llvm::ArrayRef<Plan> Singles) const;
  /// \p Rewrite with one change in one function: another variant of a pass, a
  /// pass less, or a pass more. Those that vary a pass come first.
  Plans neighbours(const Plan &Rewrite) const;
  /// \p Steps less one step or less one function's edits, in every way, and
  /// with the plainest kind of its cap.
  Plans reductions(const Plan &Steps) const;

  /// The instance of the kernel that spills most, or else has most registers.
  Resources heaviestIn(const Outcome &Built) const;

  const FunctionId Kernel;
  /// The register counts worth capping at, from high to low.
  const std::vector<int> Levels;
  /// An annotation may be in the patch, and is not only tried for comparison.
  bool MayAnnotate = false;

private:
  bool isCap(const Step &Id) const;
  bool isOnOffer(const Candidate &Rewrite) const;
  void putInOrder(StepList &Steps) const;
  /// \p First, and \p First with each step that it clears the way for.
  std::vector<StepList> startingWith(const Candidate &First,
                                     const FunctionId &Function) const;

  RewriteCache &Rewrites;
  const Problem &Given;
  const CapChoice Choice;
  bool TriesRewrites = false;
  /// The functions worth rewriting: the kernel and its larger helpers.
  std::vector<FunctionId> Bodies;
};

/// Those of \p Singles that are the first to apply their pass.
Plans firstOfEachPass(llvm::ArrayRef<Plan> Singles);

/// The distinct steps of \p Steps, in order.
StepList stepsOf(const Plan &Steps);
Plan without(Plan Steps, const Step &Id);

} // namespace regtrim
