#pragma once

#include "Judge.h"
#include "Moves.h"

namespace regtrim {

/// The search for one kernel. It keeps no state but what the bench has
/// measured: where it needs a measurement that is missing, it queues that and
/// returns nothing, to be run again from the start. So many kernels can advance
/// in step and share their compiles.
class KernelSearch {
public:
  KernelSearch(Bench &Trials, const FunctionId &Kernel, CapChoice Choice)
      : Trials(Trials), Given(Trials.Given), Kernel(Kernel),
        Open(Trials, Kernel, Choice) {}

  /// The annotation that alone gives most occupancy, whatever work it adds.
  /// Under a budget that none meets acceptably, the one that spills least.
  std::optional<Plan> bestAnnotation();

  /// The smallest plan that serves the aim best; empty if none helps.
  std::optional<Plan> bestPlan();

  struct Attempt {
    Plan Rewrite;
    Score Scored;
  };

private:
  using Attempts = std::vector<Attempt>;
  /// How some rewrites did at one level.
  struct Heat {
    Attempts Ranked; ///< Under its cap, the nearest to the aim first.
    Field Fitting =
        {}; ///< Those that reach it with no new spills, at any cost.
    bool Improves = false;
  };

  std::optional<Attempts> attempt(const Field &Rewrites,
                                  llvm::ArrayRef<Step> Caps, const Judge &By);
  std::optional<Heat> heat(const Field &Entrants, int Level, Score &Best,
                           const Judge &By);
  std::optional<Heat> race(const Field &Rewrites, int Level, Score &Best,
                           const Judge &By);
  std::optional<Plan> minimise(Score Best, const Judge &By);

  Bench &Trials;
  const Problem &Given;
  const FunctionId Kernel;
  const Moves Open;
  /// For each pass, its rewrite that has helped most.
  Field Partners;
};

} // namespace regtrim
