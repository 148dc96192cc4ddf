#include "TimedSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

/// A patch must gain this much, and a smaller one that loses less than a tie
/// wins.
static constexpr double WorthAPatch = 1.02, Tie = 1.01;
static constexpr size_t EveryKind = 3;

TimedSearch::Entrants TimedSearch::under(const Plan &Rewrite,
                                         ArrayRef<int> Levels,
                                         size_t Kinds) const {
  Entrants Field = {{Rewrite}};
  if (Open.MayAnnotate || Rewrite.empty())
    for (const int Level : Levels)
      for (const auto &[Kind, Cap] : enumerate(Open.capsAt(Level)))
        if (Kind < Kinds)
          Field.push_back({Rewrite, Cap, Level});
  return Field;
}

std::vector<int> TimedSearch::levelsAround(int Level) const {
  const ArrayRef Levels = Open.Levels;
  const size_t Above = count_if(
      Levels, [&](int Each) { return Each >= (Level ? Level : Registers); });
  return Levels.drop_front(std::max<size_t>(Above, 2) - 2).take_front(3);
}

bool TimedSearch::race(Entrants Field, Entrants &Standings) {
  if (!Trials.has(to_vector(
          map_range(Field, [&](const Entrant &Each) { return planOf(Each); }))))
    return false;
  for (Entrant &Each : Field) {
    Each.Ran = Watch.paceOf(planOf(Each));
    if (Each.Ran.Speedup > 0 && none_of(Standings, [&](const Entrant &Known) {
          return planOf(Known) == planOf(Each);
        }))
      Standings.push_back(std::move(Each));
  }
  stable_sort(Standings, [&](const Entrant &A, const Entrant &B) {
    return std::tuple(A.Ran.SameOutput, A.Ran.Speedup,
                      Trials[planOf(B)].ChangedLines) >
           std::tuple(B.Ran.SameOutput, B.Ran.Speedup,
                      Trials[planOf(A)].ChangedLines);
  });
  return true;
}

bool TimedSearch::sweepCaps(Entrants &Standings) {
  Entrants Field = under({}, Open.Levels, EveryKind);
  for (const Step &Plain : Open.capsAt(0))
    Field.push_back({{}, Plain});
  return race(std::move(Field), Standings);
}

/// Each rewrite with no cap. Those that change the machine code then go under
/// the cap that did best alone, and under a tight one, where they show what
/// they save.
bool TimedSearch::trySingles(Entrants &Standings) {
  const Entrant Annotated = Standings.empty() ? Entrant() : Standings.front();
  if (!Open.MayAnnotate)
    erase_if(Standings,
             [](const Entrant &Each) { return !Each.Cap.Pass.empty(); });
  const auto Tight = find_if(
      Open.Levels, [&](int Level) { return 4 * Level <= 3 * Registers; });
  const ArrayRef<int> Probe = Tight == Open.Levels.end()
                                  ? ArrayRef(Open.Levels).take_back()
                                  : ArrayRef(*Tight);
  const Field Singles = Open.singleRewrites();
  if (!Trials.has(Singles))
    return false;
  Entrants Next;
  for (const Plan &Single : Singles) {
    if (!changesCode(Single))
      continue;
    append_range(Next, under(Single, Probe, 1));
    if (Open.MayAnnotate)
      Next.push_back({Single, Annotated.Cap, Annotated.Level});
  }
  return race(std::move(Next), Standings);
}

/// The leading rewrites under every cap, then under the other kinds of cap near
/// the one that suits each.
bool TimedSearch::tuneLeaders(Entrants &Standings) {
  const Aim &Wanted = Trials.Given.Wanted;
  Field Leaders;
  Entrants Next;
  for (const Entrant &Each : Standings)
    if (Leaders.size() < Wanted.byEffort(1, 3, 8) &&
        changesCode(Each.Rewrite) && !is_contained(Leaders, Each.Rewrite)) {
      Leaders.push_back(Each.Rewrite);
      append_range(Next, under(Each.Rewrite, Open.Levels,
                               Wanted.byEffort(1, 1, EveryKind)));
    }
  if (!race(std::exchange(Next, {}), Standings))
    return false;
  for (const Plan &Leader : Leaders) {
    const auto Best = find_if(
        Standings, [&](const Entrant &Each) { return Each.Rewrite == Leader; });
    append_range(Next, under(Leader, levelsAround(Best->Level), EveryKind));
  }
  return race(std::move(Next), Standings);
}

bool TimedSearch::changesCode(const Plan &Rewrite) const {
  return Trials[Rewrite].Clean &&
         any_of(
             zip(Trials.Given.Baseline.Kernels, Trials[Rewrite].Result.Kernels),
             [](const auto &Pair) {
               return compare(std::get<0>(Pair), std::get<1>(Pair)) !=
                      Verdict::Identical;
             });
}

/// Adds to the leader the best rewrite of each other pass, for as long as that
/// pays.
bool TimedSearch::combine(Entrants &Standings) {
  Field Partners;
  for (const Entrant &Each : Standings)
    if (changesCode(Each.Rewrite) && none_of(Partners, [&](const Plan &Known) {
          return usesPassOf(Known, Each.Rewrite);
        }))
      Partners.push_back(Each.Rewrite);
  for (double Before = 0; !Standings.empty();) {
    const Entrant Leader = Standings.front();
    if (Leader.Rewrite.empty() || Leader.Ran.Speedup < Before * Tie)
      break;
    Before = Leader.Ran.Speedup;
    const std::vector<int> Levels = levelsAround(Leader.Level);
    Entrants Field = under(Leader.Rewrite, Levels, EveryKind);
    for (const Plan &Partner : Partners)
      if (!usesPassOf(Leader.Rewrite, Partner)) {
        const Plan Both = Open.merge(Leader.Rewrite, Partner);
        // One level tighter is where a second rewrite can tip the balance.
        append_range(Field, under(Both,
                                  ArrayRef(Levels).take_back(
                                      Trials.Given.Wanted.byEffort(1, 1, 3)),
                                  1));
        Field.push_back({Both, Leader.Cap, Leader.Level});
      }
    if (!race(std::move(Field), Standings))
      return false;
  }
  return true;
}

std::optional<Plan> TimedSearch::winnerOf(const Entrants &Standings) {
  // The best of many quick timings is partly luck.
  constexpr size_t Finalists = 3;
  std::optional<Plan> Best;
  for (const Entrant &Each : ArrayRef(Standings).take_front(Finalists)) {
    const Plan Next = planOf(Each);
    if (!Each.Ran.isEligible() || !Watch.paceOf(Next, true).isEligible())
      continue;
    const bool IsSmaller =
        Best && Trials[Next].ChangedLines < Trials[*Best].ChangedLines;
    if (!Best ||
        Watch.paceOf(Next, true).Speedup * (IsSmaller ? Tie : 1 / Tie) >
            Watch.paceOf(*Best, true).Speedup)
      Best = Next;
  }
  return Best;
}

bool TimedSearch::outruns(const Plan &One, const Plan &Other) {
  const Pace &Larger = Watch.paceOf(One, true),
             &Smaller = Watch.paceOf(Other, true);
  return Larger.isEligible() &&
         (!Smaller.isEligible() ||
          (Larger.Speedup >= WorthAPatch * Smaller.Speedup &&
           Larger.Low > Smaller.High));
}

std::optional<Plan> TimedSearch::bestAnnotation() {
  Entrants Standings;
  if (!sweepCaps(Standings))
    return std::nullopt;
  const std::optional<Plan> Best = winnerOf(Standings);
  return Best && outruns(*Best, {}) ? *Best : Plan();
}

std::optional<Plan> TimedSearch::minimise(Plan Steps) {
  const double Enough = Watch.paceOf(Steps, true).Speedup / Tie;
  while (true) {
    Field Smaller = Open.reductions(Steps);
    if (!Trials.has(Smaller))
      return std::nullopt;
    stable_sort(Smaller, [&](const Plan &A, const Plan &B) {
      return Trials[A].ChangedLines < Trials[B].ChangedLines;
    });
    const auto Next = find_if(Smaller, [&](const Plan &Each) {
      return Watch.paceOf(Each).Speedup * WorthAPatch >= Enough &&
             Watch.paceOf(Each, true).isEligible() &&
             Watch.paceOf(Each, true).Speedup >= Enough;
    });
    if (Next == Smaller.end())
      return Steps;
    Steps = *Next;
  }
}

std::optional<Plan> TimedSearch::bestPlan() {
  std::optional<Plan> Fallback = bestAnnotation();
  Entrants Standings;
  if (!Fallback || !sweepCaps(Standings) || !trySingles(Standings) ||
      !tuneLeaders(Standings) ||
      (Trials.Given.Wanted.Breadth != Effort::Low && !combine(Standings)))
    return std::nullopt;
  if (!Open.MayAnnotate)
    Fallback.emplace();
  std::optional<Plan> Best = winnerOf(Standings);
  if (!Best || !outruns(*Best, *Fallback))
    return Fallback;
  Best = minimise(*Best);
  return !Best || outruns(*Best, *Fallback) ? Best : Fallback;
}

std::optional<Plan> TimedSearch::nearMiss(const Plan &Chosen) {
  std::optional<Plan> Rejected = Watch.fastestRejected();
  if (Rejected && Watch.paceOf(*Rejected).Speedup >
                      WorthAPatch * Watch.paceOf(Chosen, true).Speedup)
    return Rejected;
  return std::nullopt;
}

} // namespace regtrim
