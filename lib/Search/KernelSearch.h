#pragma once

#include "Judge.h"

namespace regtrim {

/// The search for one kernel. It keeps no state but what the bench has
/// measured: where it needs a measurement that is missing, it queues that and
/// returns nothing, to be run again from the start. So many kernels can advance
/// in step and share their compiles.
class KernelSearch {
public:
  KernelSearch(Bench &Trials, FunctionId Kernel);

  /// The best annotation alone. Under a budget that none meets acceptably, the
  /// one that spills least.
  std::optional<Plan> bestAnnotation();

  /// The smallest plan that serves the aim best; empty if none helps.
  std::optional<Plan> bestPlan();

  /// \p Steps without one step, for each of its steps in order.
  static std::vector<std::pair<Step, Plan>> withoutEachStep(const Plan &Steps);

private:
  using Field = std::vector<Plan>;
  struct Attempt {
    Plan Rewrite;
    Score Scored;
  };
  using Attempts = std::vector<Attempt>;

  std::optional<Judge> makeJudge();
  std::vector<Step> capsAt(int Level) const;
  Field singleRewrites();
  Plan merge(Plan Into, const Plan &Other) const;
  std::optional<Attempts> attempt(const Field &Rewrites,
                                  llvm::ArrayRef<Step> Caps, const Judge &By);
  std::optional<Attempts> race(const Field &Rewrites, int Level,
                               const Score &Best, const Judge &By);
  std::optional<Plan> minimise(Score Best, const Judge &By);

  Bench &Trials;
  const Problem &Given;
  const FunctionId Kernel;
  /// The functions worth rewriting: the kernel and its larger helpers.
  std::vector<FunctionId> Bodies;
  std::vector<int> Levels;
  bool MayAnnotate = false;
  /// For each pass, its rewrite that has helped most.
  Field Partners;
};

} // namespace regtrim
