// Explores one occupancy step at a time, from the most registers to the fewest.
// Only the rewrites that fit a step go on to the next.
#include "KernelSearch.h"

using namespace llvm;

namespace regtrim {
namespace {

const Score *scoreOf(const Plan &Rewrite, ArrayRef<Attempt> Among) {
  const auto *Found = find_if(
      Among, [&](const Attempt &Each) { return Each.Rewrite == Rewrite; });
  return Found == Among.end() ? nullptr : &Found->Scored;
}

/// Under a tight cap nvcc's front end recomputes values, which screening does
/// not see: it can show 160 bytes of spills where a compile has none. So these
/// capped builds, of the rewrites that do best with no cap, are worth a
/// compile.
Plans worthCompiling(ArrayRef<Attempt> Free, ArrayRef<Attempt> Capped,
                     size_t Most) {
  constexpr int HopelessBytes = 512;
  const Score *CapAlone = scoreOf({}, Capped);
  Plans Found;
  for (const Attempt &Each : Free)
    if (const Score &Tight = *scoreOf(Each.Rewrite, Capped);
        CapAlone && Tight.Harmless && Found.size() < Most &&
        Tight.Spills < std::min(CapAlone->Spills, HopelessBytes))
      Found.push_back(Tight.Steps);
  return Found;
}

/// The rewrites in \p Ranked that do better than the cap alone.
Plans helpfulIn(ArrayRef<Attempt> Ranked) {
  const Score *CapAlone = scoreOf({}, Ranked);
  assert(CapAlone && "each level is also tried with no rewrite");
  Plans Helpful;
  for (const Attempt &Each : Ranked)
    if (Each.Scored.Harmless &&
        std::pair(Each.Scored.Spills, Each.Scored.Registers) <
            std::pair(CapAlone->Spills, CapAlone->Registers))
      Helpful.push_back(Each.Rewrite);
  return Helpful;
}

/// Ranks each rewrite under each cap.
std::optional<Attempts> rankUnder(const KernelSearch &Search,
                                  ArrayRef<Plan> Rewrites,
                                  ArrayRef<Step> Caps) {
  Attempts All;
  for (const Plan &Rewrite : Rewrites)
    for (const Step &Cap : Caps)
      All.push_back({.Rewrite = Rewrite, .Cap = Cap});
  std::optional<Attempts> Ranked = Search.rank(std::move(All));
  if (!Ranked || Ranked->empty())
    return Ranked;
  // A few spills may be caused by the screening itself.
  constexpr int FewBytes = 96;
  const Score &Nearest = Ranked->front().Scored;
  const bool IsInDoubt = Nearest.NewSpills && Nearest.Spills <= FewBytes;
  return IsInDoubt && !Search.Trials.isCompiled(Nearest.Steps) ? std::nullopt
                                                               : Ranked;
}

/// How some rewrites did at one level.
struct LevelResult {
  Attempts Ranked;    ///< Under the first kind of cap.
  Plans Fitting = {}; ///< They reach the level with no new spills, at any cost.
  bool Improves = false;

  void add(const LevelResult &More) {
    Improves |= More.Improves;
    append_range(Fitting, More.Fitting);
    append_range(Ranked, More.Ranked);
  }
};

struct Descent : KernelSearch {
  Score Best;
  const Score &Annotated; ///< The best cap alone, be it acceptable or not.
  /// For each pass, its rewrite that has helped most.
  Plans Partners = {};
  const Aim &Wanted = Trials.Given.Wanted;
  const bool HasBudget = Trials.Given.hasBudgetFor(Space.Kernel);

  /// Tries \p Rewrites with no cap, and under the first kind of cap at \p
  /// Level. If none beats Best, the nearest are tried under the other kinds.
  std::optional<LevelResult> tryAt(int Level, ArrayRef<Plan> Rewrites) {
    std::vector<Step> Caps =
        Space.MayAnnotate ? Space.capsAt(Level) : std::vector<Step>();
    // The kernel may have this very cap already, so that none is on offer.
    if (Caps.empty())
      Caps.emplace_back();
    const auto Free = rankUnder(*this, Rewrites, Step());
    const auto Capped = rankUnder(*this, Rewrites, Caps.front());
    const size_t Few = Wanted.byEffort(1, 3, 8);
    // With no budget, the next round caps the rewritten text anyway.
    if (!Free || !Capped ||
        (HasBudget && !Trials.isCompiled(worthCompiling(*Free, *Capped, Few))))
      return std::nullopt;

    // Where a rewrite fits by itself, the cap matters only for the order of
    // the loads, which screening does not show.
    Plans Unforced;
    for (const auto [Rank, Each] : enumerate(*Free))
      if ((Rank < Few || Unforced.empty()) && !Each.Rewrite.empty() &&
          Each.Scored.Costly && !Each.Scored.NewSpills &&
          Each.Scored.Registers <= Level)
        Unforced.push_back(scoreOf(Each.Rewrite, *Capped)->Steps);
    if (!Trials.isCompiled(Unforced))
      return std::nullopt;

    LevelResult Result = {.Ranked = *Capped};
    auto Record = [&](const Attempts &Tried) {
      for (const Attempt &Each : Tried) {
        const Score &Got = Each.Scored;
        Result.Improves |= By.beats(Got, Best);
        if (By.isPreferable(Got, Best))
          Best = Got;
        if (Got.Harmless && !Got.NewSpills && Got.Registers <= Level &&
            !is_contained(Result.Fitting, Each.Rewrite))
          Result.Fitting.push_back(Each.Rewrite);
      }
    };
    Record(*Free);
    Record(*Capped);
    Plans Nearest = {Plan()};
    for (const Attempt &Each :
         ArrayRef(*Capped).take_front(Result.Improves ? 0 : Few))
      Nearest.push_back(Each.Rewrite);
    const auto Others = rankUnder(*this, Nearest, ArrayRef(Caps).drop_front());
    if (!Others)
      return std::nullopt;
    Record(*Others);
    return Result;
  }

  /// Tries \p Rewrites and then, while none fits or spills remain, the nearest
  /// together with each partner.
  std::optional<LevelResult> combineAt(int Level, ArrayRef<Plan> Rewrites) {
    std::optional<LevelResult> Last = tryAt(Level, Rewrites);
    if (!Last)
      return std::nullopt;
    if (Partners.empty())
      Partners = firstOfEachPass(helpfulIn(Last->Ranked));
    LevelResult All = *Last;
    for (size_t Left = Wanted.byEffort(0, 2, 4) * (HasBudget ? 2 : 1);
         Left && !All.Improves && (All.Fitting.empty() || Best.Spills);
         --Left) {
      const Attempt Nearest = Last->Ranked.front();
      const Plans Pairs = Space.combine(Nearest.Rewrite, Partners);
      if (Pairs.empty())
        break;
      Last = tryAt(Level, Pairs);
      if (!Last)
        return std::nullopt;
      All.add(*Last);
      if (!By.ranksAbove(Last->Ranked.front().Scored, Nearest.Scored))
        break;
    }
    if (!HasBudget)
      return All;
    Last = closeLastGap(Level, Rewrites, std::move(All));
    return Last ? varyNearest(Level, std::move(*Last)) : Last;
  }

  /// A few spills come and go with changes that do nothing by themselves. So a
  /// budget that is nearly met is worth trying the nearest with every rewrite.
  std::optional<LevelResult> closeLastGap(int Level, Plans Singles,
                                          LevelResult All) {
    constexpr int NearBytes = 256;
    erase(Singles, Plan());
    Plans Extended;
    for (size_t Left = Wanted.byEffort(0, 3, 8); Left && !By.isAcceptable(Best);
         --Left) {
      const Attempt *Nearest = nearestBut(Extended, All.Ranked);
      if (!Nearest || Nearest->Scored.Spills > NearBytes)
        break;
      const auto Tried =
          tryAt(Level, Space.combine(Extended.emplace_back(Nearest->Rewrite),
                                     Singles));
      if (!Tried)
        return std::nullopt;
      All.add(*Tried);
    }
    return All;
  }

  /// The last few bytes depend on where each function is cut. So this varies
  /// one function of the nearest at a time, for as long as that gets nearer.
  std::optional<LevelResult> varyNearest(int Level, LevelResult All) {
    constexpr int NearBytes = 192;
    Plans Varied;
    int Fewest = NearBytes + 1;
    for (size_t InVain = 0;
         InVain < Wanted.byEffort(0, 2, 6) && !By.isAcceptable(Best);) {
      const Attempt *Nearest = nearestBut(Varied, All.Ranked);
      if (!Nearest || Nearest->Scored.Spills > NearBytes)
        break;
      Plans Next = Space.neighbours(Varied.emplace_back(Nearest->Rewrite));
      erase_if(Next,
               [&](const Plan &Each) { return scoreOf(Each, All.Ranked); });
      Next.resize(std::min(Next.size(), Wanted.byEffort(0, 96, 256)));
      const auto Tried = tryAt(Level, Next);
      if (!Tried)
        return std::nullopt;
      Fewest = std::min(Fewest, Nearest->Scored.Spills);
      InVain += Next.empty() || !Tried->Ranked.front().Scored.Harmless ||
                Tried->Ranked.front().Scored.Spills >= Fewest;
      All.add(*Tried);
    }
    return All;
  }

  /// The rewrite that ranks first, of those that are harmless and not \p Done.
  const Attempt *nearestBut(ArrayRef<Plan> Done, Attempts &Tried) const {
    sortByRank(Tried);
    const auto Found = find_if(Tried, [&](const Attempt &Each) {
      return !Each.Rewrite.empty() && !is_contained(Done, Each.Rewrite);
    });
    return Found != Tried.end() && Found->Scored.Harmless ? &*Found : nullptr;
  }

  /// False while they are being measured.
  bool trySavingWork() {
    if (HasBudget)
      return true;
    const auto Tried = rankUnder(*this, Space.workSavingRewrites(), Step());
    for (const Attempt &Each : Tried.value_or(Attempts()))
      if (By.isPreferable(Each.Scored, Best))
        Best = Each.Scored;
    return Tried.has_value();
  }

  std::optional<Shortlist> run() {
    if (!trySavingWork())
      return std::nullopt;
    Plans Rewrites = Space.Levels.empty() ? Plans() : Space.singleRewrites();
    bool AreMeasured = false;
    int Misses = 0;
    for (const auto [Index, Level] : enumerate(Space.Levels)) {
      // A level that the kernel is at already is tried only for its spills.
      const bool Holds = Level >= Best.Registers && By.isAcceptable(Best);
      const bool Passed = Index + 1 < Space.Levels.size() &&
                          Space.Levels[Index + 1] >= Best.Registers;
      if (Holds && (Passed || !Best.Spills))
        continue;
      // Only a rewrite with no cap could win here, and each level tries those.
      if (Annotated.HasUntimedCap && Level >= Annotated.Registers &&
          Level != Space.Levels.back())
        continue;
      // More warps are then not worth a search. But a rewrite that gets here by
      // itself is tried under this level's cap, lest a looser one raise its
      // count.
      if (Best.HasEnoughWarps && !Best.Spills && !HasBudget)
        erase_if(Rewrites, [&](const Plan &Each) {
          return !AreMeasured ||
                 By.score(Space.capped(Each, {}), Precision::Rough).Registers >
                     Level;
        });
      if (!is_contained(Rewrites, Plan()))
        Rewrites.emplace_back();
      const std::optional<LevelResult> Result = combineAt(Level, Rewrites);
      if (!Result)
        return std::nullopt;
      if (Holds)
        continue;
      Misses = Result->Improves ? 0 : Misses + 1;
      if (Result->Fitting.empty() || Misses == 2)
        break;
      Rewrites = Result->Fitting;
      AreMeasured = true;
    }
    return Shortlist{.Finalists = {Best.Steps}};
  }
};

} // namespace

std::optional<Shortlist> descendWithCaps(const KernelSearch &Search) {
  if (!Search.Trials.isMeasured(Plan()))
    return std::nullopt;
  Score Best = Search.By.score({}, Precision::Rough);
  const int Registers = Best.Registers;
  const auto Bounded =
      rankUnder(Search, Plan(), Search.Space.boundsWorthTrying());
  if (!Bounded)
    return std::nullopt;
  for (const Attempt &Each : *Bounded)
    if (Search.By.isPreferable(Each.Scored, Best))
      Best = Each.Scored;
  // Spills are not monotone in the cap, so look past the first miss.
  int Misses = 0;
  for (const int Level : Search.Space.Levels) {
    const auto Tried = rankUnder(Search, Plan(), Search.Space.capsAt(Level));
    if (!Tried)
      return std::nullopt;
    Misses += Level < Registers && !Best.FailedLaunches;
    for (const Attempt &Each : *Tried) {
      const Score &Got = Each.Scored;
      // If no cap meets the budget acceptably, the least spills are shown.
      const bool Nearer = !Search.By.isAcceptable(Best) && Got.Harmless &&
                          Got.MeetsBudget &&
                          (!Best.MeetsBudget || Got.Spills < Best.Spills);
      if (Nearer || Search.By.isPreferable(Got, Best)) {
        Best = Got;
        Misses = 0;
      }
    }
    if (Misses == 2)
      break;
  }
  return Shortlist{.Finalists = {Best.Steps}};
}

std::optional<Shortlist> descendWithRewrites(const KernelSearch &Search,
                                             const Score &Start,
                                             const Score &Annotated) {
  return Descent{Search, Start, Annotated}.run();
}

} // namespace regtrim
