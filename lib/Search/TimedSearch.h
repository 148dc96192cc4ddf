#pragma once

#include "Moves.h"
#include "Stopwatch.h"

namespace regtrim {

/// The search for one kernel's fastest build with the same output. Like
/// KernelSearch, it returns nothing while it waits for a compile.
class TimedSearch {
public:
  TimedSearch(Bench &Trials, const FunctionId &Kernel, CapChoice Choice)
      : Trials(Trials), Open(Trials, Kernel, Choice), Watch(Trials, Kernel),
        Registers(Trials.Given.Target.Kernels.at(Kernel).Registers) {}

  /// The fastest annotation alone; empty if none beats the source as written.
  std::optional<Plan> bestAnnotation();
  /// The smallest plan that is as fast as any; empty if none helps.
  std::optional<Plan> bestPlan();
  /// A plan that would have beaten \p Chosen, but for its output.
  std::optional<Plan> nearMiss(const Plan &Chosen);

private:
  struct Entrant {
    Plan Rewrite;
    Step Cap;
    int Level = 0; ///< Of the cap; 0 for none.
    Pace Ran;
  };
  using Entrants = std::vector<Entrant>;

  Plan planOf(const Entrant &Each) const {
    return Open.capped(Each.Rewrite, Each.Cap);
  }
  /// \p Rewrite under the first \p Kinds kinds of cap at each of \p Levels.
  Entrants under(const Plan &Rewrite, llvm::ArrayRef<int> Levels,
                 size_t Kinds) const;
  std::vector<int> levelsAround(int Level) const;
  /// Adds those that ran to \p Standings, and sorts that with the fastest
  /// first.
  bool race(Entrants Field, Entrants &Standings);
  bool sweepCaps(Entrants &Standings);
  std::optional<Entrants> edgeOf(const Plan &Rewrite);
  bool probe(const Field &Rewrites, const Entrant &Model, Entrants &Standings);
  Entrants leadersOf(const Entrants &Standings, size_t Most) const;
  bool trySingles(Entrants &Standings);
  bool tuneLeaders(Entrants &Standings);
  bool combine(Entrants &Standings);
  bool haveSameCode(const Plan &One, const Plan &Other) const;
  bool changesCode(const Plan &Rewrite) const;
  std::optional<Plan> minimise(Plan Steps);
  /// The fastest few of \p Standings, compiled and timed afresh; the best of
  /// them, or the empty plan.
  std::optional<Plan> winnerOf(const Entrants &Standings);
  /// Whether the larger patch \p One is worth having in place of \p Other.
  bool outruns(const Plan &One, const Plan &Other);

  Bench &Trials;
  const Moves Open;
  Stopwatch Watch;
  const int Registers;
};

} // namespace regtrim
