// The search for one kernel's patch, for any objective: explore, choose among
// the finalists, and make the winner as small as it can be.
#pragma once

#include "Objective.h"
#include "PlanSpace.h"

namespace regtrim {

/// A rewrite under a cap. Either may be empty.
struct Attempt {
  Plan Rewrite;
  Step Cap = {};
  int Level = 0; ///< The registers that Cap allows, where that is needed.
  Score Scored = {};
};
using Attempts = std::vector<Attempt>;

/// What exploring leaves to choose from.
struct Shortlist {
  Plans Finalists;
  Plan Fallback = {}; ///< Taken unless a finalist beats it.
};

/// A search keeps no state but what has been measured. Where it needs a
/// measurement that is missing, it queues that and returns nothing, to be run
/// again from the start. So many kernels advance in step and share compiles.
struct KernelSearch {
  PlanEvaluator &Trials;
  const PlanSpace &Space;
  Objective &By;

  /// The best annotation alone; the empty plan if none helps.
  std::optional<Plan> bestAnnotation() const;
  /// The smallest plan that scores best; the empty plan if none helps.
  std::optional<Plan> bestPlan() const;

  /// Measures and scores \p Tried, and puts the most promising first.
  std::optional<Attempts> rank(Attempts Tried) const;
  void sortByRank(Attempts &Scored) const;

private:
  std::optional<Score> choose(llvm::ArrayRef<Plan> Finalists) const;
  std::optional<Score> minimise(const Score &First) const;
};

/// These explore for an objective that rewards fewer registers: they go down
/// from one occupancy step to the next for as long as that pays.
std::optional<Shortlist> descendWithCaps(const KernelSearch &Search);
std::optional<Shortlist> descendWithRewrites(const KernelSearch &Search,
                                             const Score &Start,
                                             const Score &Annotated);

/// These explore for any other: they try every cap, and refine what leads.
std::optional<Shortlist> tryEveryCap(const KernelSearch &Search);
std::optional<Shortlist> refineLeaders(const KernelSearch &Search,
                                       const Score &Start);

} // namespace regtrim
