#include "TimedSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

/// A patch must gain this much.
static constexpr double WorthAPatch = 1.02;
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
    return std::tuple(A.Ran.SameOutput, A.Ran.Speedup, B.Ran.ChangedLines) >
           std::tuple(B.Ran.SameOutput, B.Ran.Speedup, A.Ran.ChangedLines);
  });
  return true;
}

bool TimedSearch::sweepCaps(Entrants &Standings) {
  Entrants Field = under({}, Open.Levels, EveryKind);
  for (const Step &Plain : Open.capsAt(0))
    Field.push_back({{}, Plain});
  return race(std::move(Field), Standings);
}

/// Where \p Rewrite shows what it saves: the tightest cap under which it hardly
/// spills, and the next, with the spills in shared memory if they can be.
std::optional<TimedSearch::Entrants> TimedSearch::edgeOf(const Plan &Rewrite) {
  constexpr int FewBytes = 32;
  const Resources Free = Open.heaviestIn(Trials[Rewrite].Result);
  Entrants Edge;
  for (const int Level : Open.Levels) {
    const Entrants Kinds = under(Rewrite, Level, 2);
    if (Level >= Free.Registers || Kinds.size() < 2)
      continue;
    const Plan Capped = planOf(Kinds[1]);
    if (!Trials.has(Capped))
      return std::nullopt;
    if (Trials[Capped].Clean &&
        Open.heaviestIn(Trials[Capped].Result).spillBytes() <=
            Free.spillBytes() + FewBytes) {
      Edge = {Kinds[1]};
      continue;
    }
    if (Edge.empty())
      Edge.push_back(Kinds[1]);
    Edge.push_back(Kinds.back());
    break;
  }
  return Edge;
}

/// Those of \p Rewrites that change the machine code run with no cap, with the
/// cap of \p Model, and at their own edge.
bool TimedSearch::probe(const Field &Rewrites, const Entrant &Model,
                        Entrants &Standings) {
  if (!Trials.has(Rewrites))
    return false;
  Entrants Next;
  bool Ready = true;
  for (const Plan &Rewrite : Rewrites) {
    if (!changesCode(Rewrite))
      continue;
    Next.push_back({Rewrite});
    if (Open.MayAnnotate)
      Next.push_back({Rewrite, Model.Cap, Model.Level});
    const std::optional<Entrants> Edge = edgeOf(Rewrite);
    Ready &= Edge.has_value();
    append_range(Next, Edge.value_or(Entrants()));
  }
  return Ready && race(std::move(Next), Standings);
}

bool TimedSearch::trySingles(Entrants &Standings) {
  const Entrant Annotated = Standings.empty() ? Entrant() : Standings.front();
  if (!Open.MayAnnotate)
    erase_if(Standings,
             [](const Entrant &Each) { return !Each.Cap.Pass.empty(); });
  return probe(Open.singleRewrites(), Annotated, Standings);
}

/// Each of the \p Most fastest rewrites, at its best.
TimedSearch::Entrants TimedSearch::leadersOf(const Entrants &Standings,
                                             size_t Most) const {
  Entrants Leaders;
  for (const Entrant &Each : Standings)
    if (Leaders.size() < Most && changesCode(Each.Rewrite) &&
        none_of(Leaders, [&](const Entrant &Known) {
          return haveSameCode(Known.Rewrite, Each.Rewrite);
        }))
      Leaders.push_back(Each);
  return Leaders;
}

/// The leading rewrites under every cap, then under the other kinds of cap near
/// the one that suits each.
bool TimedSearch::tuneLeaders(Entrants &Standings) {
  const Aim &Wanted = Trials.Given.Wanted;
  const Entrants Leaders = leadersOf(Standings, Wanted.byEffort(1, 4, 10));
  Entrants Next;
  for (const Entrant &Each : Leaders)
    append_range(Next, under(Each.Rewrite, Open.Levels,
                             Wanted.byEffort(1, 1, EveryKind)));
  if (!race(std::exchange(Next, {}), Standings))
    return false;
  for (const Entrant &Leader : Leaders) {
    const auto Best = find_if(Standings, [&](const Entrant &Each) {
      return Each.Rewrite == Leader.Rewrite;
    });
    append_range(Next,
                 under(Leader.Rewrite, levelsAround(Best->Level), EveryKind));
  }
  return race(std::move(Next), Standings);
}

bool TimedSearch::haveSameCode(const Plan &One, const Plan &Other) const {
  return std::ranges::equal(Trials[One].Result.Kernels,
                            Trials[Other].Result.Kernels,
                            [](const Figures &A, const Figures &B) {
                              return compare(A, B) == Verdict::Identical;
                            });
}

bool TimedSearch::changesCode(const Plan &Rewrite) const {
  return Trials[Rewrite].Clean && !haveSameCode(Rewrite, {});
}

/// Adds to the leaders the best rewrite of each other pass, for as long as that
/// pays.
bool TimedSearch::combine(Entrants &Standings) {
  const Aim &Wanted = Trials.Given.Wanted;
  Field Partners;
  for (const Entrant &Each : leadersOf(Standings, Standings.size()))
    if (none_of(Partners, [&](const Plan &Known) {
          return usesPassOf(Known, Each.Rewrite);
        }))
      Partners.push_back(Each.Rewrite);
  size_t Width = Wanted.byEffort(0, 2, 6);
  for (double Before = 0; !Standings.empty(); Width = (Width + 1) / 2) {
    if (Standings.front().Ran.Speedup < Before * TiedSpeedup)
      break;
    Before = Standings.front().Ran.Speedup;
    const Entrants Leaders = leadersOf(Standings, Width);
    Field Pairs;
    for (const Entrant &Leader : Leaders)
      for (const Plan &Partner : Partners)
        if (!usesPassOf(Leader.Rewrite, Partner))
          Pairs.push_back(Open.merge(Leader.Rewrite, Partner));
    if (Leaders.empty())
      break;
    // What changes nothing alone may still move a boundary for the leader.
    for (const Plan &Idle : Open.singleRewrites())
      if (Width > 1 && Trials[Idle].Clean && !changesCode(Idle) &&
          !usesPassOf(Leaders.front().Rewrite, Idle))
        Pairs.push_back(Open.merge(Leaders.front().Rewrite, Idle));
    if (!probe(Pairs, Leaders.front(), Standings))
      return false;
    Entrants Near;
    for (const Entrant &Each : leadersOf(Standings, Width))
      append_range(Near,
                   under(Each.Rewrite, levelsAround(Each.Level), EveryKind));
    if (!race(std::move(Near), Standings))
      return false;
  }
  return true;
}

std::optional<Plan> TimedSearch::winnerOf(const Entrants &Standings) {
  // The best of many quick timings is partly luck.
  constexpr size_t MostFinalists = 3;
  Field Finalists;
  for (const Entrant &Each : ArrayRef(Standings).take_front(MostFinalists))
    if (Each.Ran.isEligible())
      Finalists.push_back(planOf(Each));
  if (!Trials.hasExactly(Finalists))
    return std::nullopt;
  std::optional<Plan> Best;
  for (const Plan &Next : Finalists) {
    if (!Watch.paceOf(Next, true).isEligible())
      continue;
    const bool IsSmaller =
        Best && Trials[Next].ChangedLines < Trials[*Best].ChangedLines;
    if (!Best || Watch.paceOf(Next, true).Speedup *
                         (IsSmaller ? TiedSpeedup : 1 / TiedSpeedup) >
                     Watch.paceOf(*Best, true).Speedup)
      Best = Next;
  }
  return Best.value_or(Plan());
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
  return !Best || outruns(*Best, {}) ? Best : Plan();
}

std::optional<Plan> TimedSearch::minimise(Plan Steps) {
  const double Enough = Watch.paceOf(Steps, true).Speedup / TiedSpeedup;
  while (true) {
    Field Smaller = Open.reductions(Steps);
    if (!Trials.hasExactly(Smaller))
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
    return Best ? Fallback : Best;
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
