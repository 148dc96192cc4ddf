#include "KernelSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

/// Growth counts from the code without an earlier split, or every run could
/// add its share.
std::optional<Judge> KernelSearch::makeJudge() {
  const Plan Undone = Open.undoing();
  if (!Trials.has({Plan(), Undone}))
    return std::nullopt;
  return Judge(Given, Kernel,
               Trials[Trials[Undone].Clean ? Undone : Plan()].Result);
}

/// Each rewrite under each cap, nearest to the aim first. An unnamed cap is
/// none.
std::optional<KernelSearch::Attempts>
KernelSearch::attempt(const Field &Rewrites, ArrayRef<Step> Caps,
                      const Judge &By) {
  Field Plans;
  for (const Plan &Rewrite : Rewrites)
    for (const Step &Cap : Caps)
      Plans.push_back(Open.capped(Rewrite, Cap));
  if (!Trials.has(Plans))
    return std::nullopt;
  Attempts Tried;
  for (const auto [Index, Capped] : enumerate(Plans))
    Tried.push_back(
        {Rewrites[Index / Caps.size()], By.score(Capped, Trials[Capped])});
  stable_sort(Tried, [](const Attempt &A, const Attempt &B) {
    return Judge::isCloser(A.Scored, B.Scored);
  });
  return Tried;
}

std::optional<Plan> KernelSearch::bestAnnotation() {
  const std::optional<Judge> By = makeJudge();
  if (!By)
    return std::nullopt;
  Score Best = By->score({}, Trials[{}]);
  const int Registers = Best.Registers;
  // Spills are not monotone in the cap, so look past the first miss.
  int Misses = 0;
  for (const int Level : Open.Levels) {
    const auto Tried = attempt({Plan()}, Open.capsAt(Level), *By);
    if (!Tried)
      return std::nullopt;
    Misses += Level < Registers;
    for (const Attempt &Each : *Tried) {
      const bool Nearer =
          !By->isAcceptable(Best) && Each.Scored.Harmless &&
          Each.Scored.MeetsBudget &&
          (!Best.MeetsBudget || Each.Scored.Spills < Best.Spills);
      if (Nearer || By->isPreferable(Each.Scored, Best)) {
        Best = Each.Scored;
        Misses = 0;
      }
    }
    if (Misses == 2)
      break;
  }
  return Trials.confirmed(Best.Steps);
}

/// The attempts at one level that beat \p Best. Effort rises only while there
/// is none: the leading rewrite, then the rest, then other kinds of cap, then
/// combinations.
std::optional<KernelSearch::Attempts> KernelSearch::race(const Field &Rewrites,
                                                         int Level,
                                                         const Score &Best,
                                                         const Judge &By) {
  std::vector<Step> Caps =
      Open.MayAnnotate ? Open.capsAt(Level) : std::vector<Step>();
  // The kernel may have this very cap already, so that none is on offer.
  if (Caps.empty() || Level >= Best.Registers)
    Caps.insert(Caps.begin(), Step());
  Attempts Winners;
  auto Try = [&](const Field &Entrants, ArrayRef<Step> With) {
    auto Tried = attempt(Entrants, With, By);
    for (const Attempt &Each : Tried.value_or(Attempts()))
      if (By.beats(Each.Scored, Best))
        Winners.push_back(Each);
    return Tried;
  };

  const bool IsFirst = Partners.empty();
  if (!IsFirst && !Try({Rewrites.front()}, Caps.front()))
    return std::nullopt;
  if (!Winners.empty()) {
    for (const Plan &Untried : drop_begin(Rewrites))
      Winners.push_back({Untried, {}});
    return Winners;
  }

  Field Entrants = Rewrites;
  const size_t MostCombined = Given.Wanted.byEffort(1, 3, 5);
  std::optional<Score> Nearest;
  for (size_t Depth = 0; Depth < MostCombined && !Entrants.empty(); ++Depth) {
    const auto Plain = Try({Plan()}, Caps.front());
    const auto Tried = Try(Entrants, Caps.front());
    if (!Plain || !Tried)
      return std::nullopt;
    const Score &Unaided = Plain->front().Scored;
    for (const Attempt &Each : *Tried)
      if (IsFirst && !Depth && Each.Scored.Harmless &&
          std::pair(Each.Scored.Spills, Each.Scored.Registers) <
              std::pair(Unaided.Spills, Unaided.Registers) &&
          none_of(Partners, [&](const Plan &Other) {
            return usesPassOf(Other, Each.Rewrite);
          }))
        Partners.push_back(Each.Rewrite);

    Field Closest;
    for (const Attempt &Each :
         ArrayRef(*Tried).take_front(Given.Wanted.byEffort(1, 2, 6)))
      Closest.push_back(Each.Rewrite);
    if (Winners.empty() && !Try(Closest, ArrayRef(Caps).drop_front()))
      return std::nullopt;
    if (!Winners.empty() ||
        (Nearest && !Judge::isCloser(Tried->front().Scored, *Nearest)))
      break;
    Nearest = Tried->front().Scored;
    Entrants.clear();
    for (const Plan &Partner : Partners)
      if (!usesPassOf(Closest.front(), Partner))
        Entrants.push_back(Open.merge(Closest.front(), Partner));
  }
  stable_sort(Winners, [](const Attempt &A, const Attempt &B) {
    return A.Scored.ChangedLines < B.Scored.ChangedLines;
  });
  return Winners;
}

/// Drops steps and helpers for as long as the result is as good.
std::optional<Plan> KernelSearch::minimise(Score Best, const Judge &By) {
  while (true) {
    const Field Smaller = Open.reductions(Best.Steps);
    const auto Tried = Trials.hasExactly(Smaller) ? attempt(Smaller, Step(), By)
                                                  : std::nullopt;
    if (!Tried)
      return std::nullopt;
    std::optional<Score> Next;
    for (const Attempt &Each : *Tried)
      if (By.isAcceptable(Each.Scored) && !By.beats(Best, Each.Scored) &&
          (!Next || By.isPreferable(Each.Scored, *Next)))
        Next = Each.Scored;
    if (!Next)
      return Best.Steps;
    Best = std::move(*Next);
  }
}

std::optional<Plan> KernelSearch::bestPlan() {
  const std::optional<Plan> Annotated = bestAnnotation();
  const std::optional<Judge> By = makeJudge();
  if (!Annotated || !By)
    return std::nullopt;
  const Score Untouched = By->score({}, Trials[{}]);
  Score Best = By->score(*Annotated, Trials[*Annotated]);
  if (!Open.MayAnnotate || !By->isAcceptable(Best))
    Best = Untouched;

  Partners.clear();
  Field Rewrites = Open.singleRewrites();
  for (const auto [Index, Level] : enumerate(Open.Levels)) {
    // A level that the kernel is at already is worth a try only for its spills.
    const bool Holds = Level >= Best.Registers && By->isAcceptable(Best);
    const bool Passed = Index + 1 < Open.Levels.size() &&
                        Open.Levels[Index + 1] >= Best.Registers;
    if (Rewrites.empty() || (Holds && (Passed || !Best.Spills)))
      continue;
    const auto Winners = race(Rewrites, Level, Best, *By);
    if (!Winners)
      return std::nullopt;
    if (Winners->empty() && !Holds)
      break;
    if (!Holds)
      Rewrites.clear();
    for (const Attempt &Each : *Winners) {
      if (By->isPreferable(Each.Scored, Best))
        Best = Each.Scored;
      if (!is_contained(Rewrites, Each.Rewrite))
        Rewrites.push_back(Each.Rewrite);
    }
  }
  if (!Trials.hasExactly(Best.Steps))
    return std::nullopt;
  return By->beats(Best, Untouched) ? minimise(Best, *By) : Plan();
}

} // namespace regtrim
