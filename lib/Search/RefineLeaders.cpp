// Explores where any cap may be the best. It keeps one ranking of all that it
// has tried, and tunes and combines the rewrites that lead it.
#include "KernelSearch.h"

using namespace llvm;

namespace regtrim {
namespace {

constexpr size_t EveryKind = 3;

/// The steps that return bool give false while they wait for a measurement.
struct Refinement : KernelSearch {
  Attempts Ranking = {};
  const Aim &Wanted = Trials.Given.Wanted;

  /// \p Rewrite with no cap, then under the first \p Kinds kinds of cap at each
  /// of \p Levels.
  Attempts under(const Plan &Rewrite, ArrayRef<int> Levels,
                 size_t Kinds) const {
    Attempts All = {{.Rewrite = Rewrite}};
    if (Space.MayAnnotate || Rewrite.empty())
      for (const int Level : Levels)
        for (const auto &[Kind, Cap] : enumerate(Space.capsAt(Level)))
          if (Kind < Kinds)
            All.push_back({.Rewrite = Rewrite, .Cap = Cap, .Level = Level});
    return All;
  }

  /// The rewrite of \p Leader under each kind of cap, at the levels near its.
  Attempts around(const Attempt &Leader) const {
    const ArrayRef Levels = Space.Levels;
    const int Own =
        Leader.Level ? Leader.Level
                     : Trials.Given.Target.Kernels.at(Space.Kernel).Registers;
    const size_t Above =
        count_if(Levels, [&](int Each) { return Each >= Own; });
    return under(
        Leader.Rewrite,
        Levels.drop_front(std::max<size_t>(Above, 2) - 2).take_front(3),
        EveryKind);
  }

  bool addToRanking(Attempts More) {
    std::optional<Attempts> Ranked = rank(std::move(More));
    if (!Ranked)
      return false;
    for (Attempt &Each : *Ranked)
      if (Each.Scored.Harmless && none_of(Ranking, [&](const Attempt &Known) {
            return Known.Scored.Steps == Each.Scored.Steps;
          }))
        Ranking.push_back(std::move(Each));
    sortByRank(Ranking);
    return true;
  }

  bool tryCaps() {
    Attempts All = under({}, Space.Levels, EveryKind);
    for (const Step &NoCap : Space.capsAt(0))
      All.push_back({.Cap = NoCap});
    return addToRanking(std::move(All));
  }

  /// Where \p Rewrite shows what it saves: the tightest cap under which it
  /// hardly spills, and the next, with the spills in shared memory if possible.
  std::optional<Attempts> capsWhereSpillsStart(const Plan &Rewrite) const {
    constexpr int FewBytes = 32;
    const Resources Free = Space.heaviestIn(Trials[Rewrite].Result);
    Attempts Found;
    for (const int Level : Space.Levels) {
      const Attempts Kinds = under(Rewrite, Level, 2);
      if (Level >= Free.Registers || Kinds.size() < 2)
        continue;
      const Plan Capped = Space.capped(Rewrite, Kinds[1].Cap);
      if (!Trials.isMeasured(Capped))
        return std::nullopt;
      if (Trials[Capped].Clean &&
          Space.heaviestIn(Trials[Capped].Result).spillBytes() <=
              Free.spillBytes() + FewBytes) {
        Found = {Kinds[1]};
        continue;
      }
      if (Found.empty())
        Found.push_back(Kinds[1]);
      Found.push_back(Kinds.back());
      break;
    }
    return Found;
  }

  bool haveSameCode(const Plan &One, const Plan &Other) const {
    return std::ranges::equal(Trials[One].Result.Kernels,
                              Trials[Other].Result.Kernels,
                              [](const Figures &A, const Figures &B) {
                                return compare(A, B) == Verdict::Identical;
                              });
  }

  bool changesCode(const Plan &Rewrite) const {
    return Trials[Rewrite].Clean && !haveSameCode(Rewrite, {});
  }

  /// Tries those of \p Rewrites that change the machine code: with no cap, with
  /// the cap of \p Model, and where their spills start.
  bool tryRewrites(ArrayRef<Plan> Rewrites, const Attempt &Model) {
    if (!Trials.isMeasured(Rewrites))
      return false;
    Attempts Next;
    bool Ready = true;
    for (const Plan &Rewrite : Rewrites) {
      if (!changesCode(Rewrite))
        continue;
      Next.push_back({.Rewrite = Rewrite});
      if (Space.MayAnnotate)
        Next.push_back({Rewrite, Model.Cap, Model.Level});
      const std::optional<Attempts> Tight = capsWhereSpillsStart(Rewrite);
      Ready &= Tight.has_value();
      append_range(Next, Tight.value_or(Attempts()));
    }
    return Ready && addToRanking(std::move(Next));
  }

  bool trySingles() {
    const Attempt Annotated = Ranking.empty() ? Attempt() : Ranking.front();
    if (!Space.MayAnnotate)
      erase_if(Ranking,
               [](const Attempt &Each) { return !Each.Cap.Pass.empty(); });
    return tryRewrites(Space.singleRewrites(), Annotated);
  }

  /// Each of the \p Most best rewrites, under its best cap.
  Attempts leaders(size_t Most) const {
    Attempts Leaders;
    for (const Attempt &Each : Ranking)
      if (Leaders.size() < Most && changesCode(Each.Rewrite) &&
          none_of(Leaders, [&](const Attempt &Known) {
            return haveSameCode(Known.Rewrite, Each.Rewrite);
          }))
        Leaders.push_back(Each);
    return Leaders;
  }

  /// Tries the leaders at every level, then under the other kinds of cap near
  /// the level that suits each.
  bool tuneLeaders() {
    const Attempts Leaders = leaders(Wanted.byEffort(1, 4, 10));
    Attempts Next;
    for (const Attempt &Each : Leaders)
      append_range(Next, under(Each.Rewrite, Space.Levels,
                               Wanted.byEffort(1, 1, EveryKind)));
    if (!addToRanking(std::exchange(Next, {})))
      return false;
    for (const Attempt &Leader : Leaders)
      append_range(Next, around(*find_if(Ranking, [&](const Attempt &Each) {
                     return Each.Rewrite == Leader.Rewrite;
                   })));
    return addToRanking(std::move(Next));
  }

  /// Adds to the leaders the best rewrite of each other pass, while that pays.
  bool combineLeaders() {
    Plans Partners;
    for (const Attempt &Each : leaders(Ranking.size()))
      Partners.push_back(Each.Rewrite);
    Partners = firstOfEachPass(Partners);
    size_t Width = Wanted.byEffort(0, 2, 6);
    for (double Before = 0; !Ranking.empty(); Width = (Width + 1) / 2) {
      const Attempts Leaders = leaders(Width);
      const double Now = Ranking.front().Scored.Speedup;
      if (Leaders.empty() || Now < std::exchange(Before, Now) * TiedSpeedup)
        break;
      Plans Pairs;
      for (const Attempt &Each : Leaders)
        append_range(Pairs, Space.combine(Each.Rewrite, Partners));
      // What changes nothing alone may still move a boundary for the leader.
      for (const Plan &Idle : Space.singleRewrites())
        if (Width > 1 && Trials[Idle].Clean && !changesCode(Idle))
          append_range(Pairs, Space.combine(Leaders.front().Rewrite, Idle));
      if (!tryRewrites(Pairs, Leaders.front()))
        return false;
      Attempts Near;
      for (const Attempt &Each : leaders(Width))
        append_range(Near, around(Each));
      if (!addToRanking(std::move(Near)))
        return false;
    }
    return true;
  }

  Shortlist shortlist(const Plan &Fallback) const {
    constexpr size_t MostFinalists = 3;
    Shortlist Result = {.Fallback = Fallback};
    for (const Attempt &Each : ArrayRef(Ranking).take_front(MostFinalists))
      if (By.isAcceptable(Each.Scored))
        Result.Finalists.push_back(Each.Scored.Steps);
    return Result;
  }
};

} // namespace

std::optional<Shortlist> tryEveryCap(const KernelSearch &Search) {
  Refinement Work = {Search};
  return Work.tryCaps() ? std::optional(Work.shortlist({})) : std::nullopt;
}

std::optional<Shortlist> refineLeaders(const KernelSearch &Search,
                                       const Score &Start) {
  Refinement Work = {Search};
  if (Work.tryCaps() && Work.trySingles() && Work.tuneLeaders() &&
      Work.combineLeaders())
    return Work.shortlist(Start.Steps);
  return std::nullopt;
}

} // namespace regtrim
