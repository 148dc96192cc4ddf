// Ranks the builds that were not chosen, and says what stood in their way.
#include "FindMisses.h"

#include "regtrim/Core/MinimumBlocks.h"

using namespace llvm;

namespace regtrim {
namespace {

using Pick = const Score *;

class MissFinder {
public:
  MissFinder(const KernelSearch &Search, const Plan &Steps, Precision Least)
      : Search(Search), Trials(Search.Trials),
        Untouched(Search.By.score({}, Precision::Thorough)),
        Chosen(Search.By.score(Steps, Precision::Thorough)) {
    for (const auto &[Each, Got] : Trials.all())
      if (Got.Clean && Got.Affects.contains(Search.Space.Kernel) &&
          (Least == Precision::Rough || !Got.IsScreened) &&
          (Steps.empty() || !Got.HasRewrite) && Search.Space.holds(Each))
        Tried.push_back(Search.By.score(Each, Precision::Rough));
  }

  Pick nearest() const {
    if (!Chosen.Steps.empty())
      return nullptr;
    if (const Pick Further =
            best(std::bind_front(&MissFinder::getsFurther, this),
                 std::bind_front(&MissFinder::distance, this)))
      return Further;
    return fewestRegisters();
  }

  Pick spillFree() const {
    return Chosen.MeetsBudget ? nullptr : fewestRegisters();
  }

  /// What would spare the user a rewrite.
  Pick capAlone() const {
    const Pick Rewrite = Chosen.Steps.empty() ? nearest() : &Chosen;
    if (!Rewrite || !Trials[Rewrite->Steps].HasRewrite)
      return nullptr;
    const Pick Cap = best(
        [&](const Score &Each) {
          return !Trials[Each.Steps].HasRewrite && Each.Harmless &&
                 getsFurther(Each) &&
                 (!Untouched.MeetsBudget || !Rewrite->hasMoreWarpsThan(Each));
        },
        [](const Score &Each) { return std::pair(Each.Spills, Each.size()); });
    constexpr int HopelessBytes = 512;
    return Cap && Cap->NewSpills &&
                   Cap->Spills - Untouched.Spills <= HopelessBytes
               ? Cap
               : nullptr;
  }

  std::optional<Miss> describe(Pick Build) const {
    if (!Build)
      return std::nullopt;
    const bool WouldWin = !Build->Costly && !Build->HasUntimedCap &&
                          Build->Harmless && Build->worth() >= Chosen.worth();
    return Miss{.Summary = Trials.summarise(Build->Steps, Search.Space.Kernel),
                .Result = Trials[Build->Steps].Result,
                .Why = obstacleTo(*Build),
                .NeedsBudget = !WouldWin &&
                               !Trials.Given.hasBudgetFor(Search.Space.Kernel),
                .IsCappedForLargestBlock =
                    isCappedForLargestBlock(Build->Steps)};
  }

private:
  template <typename Test, typename Key>
  Pick best(Test IsWanted, Key KeyOf) const {
    Pick Found = nullptr;
    for (const Score &Each : Tried)
      if (IsWanted(Each) && (!Found || KeyOf(Each) < KeyOf(*Found)))
        Found = &Each;
    return Found;
  }

  bool isCappedForLargestBlock(const Plan &Steps) const {
    return any_of(Trials.Rewrites.offers(Search.Space.Kernel),
                  [&](const Candidate &Cap) {
                    return Cap.RegisterCap &&
                           Cap.Directives.Threads == MostThreadsInBlock &&
                           is_contained(stepsOf(Steps), Cap.Id) &&
                           blocksThatFit(Cap.RegisterCap, MostThreadsInBlock) <
                               Cap.Directives.MinBlocks;
                  });
  }

  Pick fewestRegisters() const {
    return best(
        [&](const Score &Each) {
          return Each.Harmless && !Each.NewSpills &&
                 Each.Registers < Untouched.Registers;
        },
        [](const Score &Each) {
          return std::pair(Each.Registers, Each.size());
        });
  }

  bool getsFurther(const Score &One) const {
    if (!Untouched.MeetsBudget)
      return One.MeetsBudget;
    return One.MeetsBudget &&
           (One.Repairs || One.spillsMuchLessThan(Untouched) ||
            (One.hasMoreWarpsThan(Untouched) &&
             !Trials.Given.hasBudgetFor(Search.Space.Kernel)));
  }

  /// A cap alone is the nearer unless a rewrite spills far less.
  std::tuple<bool, bool, int, bool, double, unsigned>
  distance(const Score &One) const {
    const bool Rewrites = Trials[One.Steps].HasRewrite;
    const int Bytes = One.NewSpills ? One.Spills + One.Stack : 0;
    return {!One.Harmless && (Rewrites || !One.OnlyLosesOccupancy),
            One.NewSpills,
            Rewrites ? 2 * Bytes : Bytes,
            Rewrites,
            -One.worth(),
            One.ChangedLines};
  }

  Obstacle obstacleTo(const Score &One) const {
    if (!getsFurther(One))
      return Obstacle::OutOfReach;
    if (!One.Harmless)
      return One.OnlyLosesOccupancy ? Obstacle::LostOccupancy : Obstacle::Harm;
    if (One.NewSpills)
      return One.Spills > Untouched.Spills ? Obstacle::Spills : Obstacle::Stack;
    if (One.HasUntimedCap)
      return Obstacle::UntimedCap;
    if (One.IsUncounted)
      return Obstacle::Uncounted;
    return One.Costly || One.Benefit < 1 ? Obstacle::AddedWork : Obstacle::Size;
  }

  const KernelSearch &Search;
  PlanEvaluator &Trials;
  const Score Untouched, Chosen;
  std::vector<Score> Tried;
};

} // namespace

std::string whyNoCap(const KernelSearch &Search) {
  const PlanSpace &Space = Search.Space;
  if (any_of(Space.Levels,
             [&](int Each) { return !Space.capsAt(Each).empty(); }))
    return "";
  const FunctionInfo &Kernel =
      Search.Trials.Given.Index.Functions.at(Space.Kernel);
  if (Kernel.Editable.isRefused())
    return Kernel.Editable.reason();
  for (const Refusal &Each :
       reverse(Search.Trials.Rewrites.refusalsOf(Space.Kernel)))
    if (Each.Pass == "bounds")
      return Each.Reason;
  return "";
}

bool areMissesCompiled(const KernelSearch &Search, const Plan &Chosen) {
  Plans Wanted;
  const MissFinder Finder(Search, Chosen, Precision::Rough);
  for (const Pick Each :
       {Finder.nearest(), Finder.spillFree(), Finder.capAlone()})
    if (Each)
      Wanted.push_back(Each->Steps);
  return Search.Trials.isCompiled(Wanted);
}

Plan bestOfMisses(const KernelSearch &Search, const Plan &Chosen) {
  const MissFinder Finder(Search, Chosen, Precision::Thorough);
  const Pick Nearest = Finder.nearest();
  return Nearest && Search.By.beats(
                        *Nearest, Search.By.score(Chosen, Precision::Thorough))
             ? Nearest->Steps
             : Chosen;
}

Misses findMisses(const KernelSearch &Search, const Plan &Chosen) {
  const MissFinder Finder(Search, Chosen, Precision::Thorough);
  return {.Nearest = Finder.describe(Finder.nearest()),
          .SpillFree = Finder.describe(Finder.spillFree()),
          .CapAlone = Finder.describe(Finder.capAlone()),
          .WhyNoCap = whyNoCap(Search)};
}

} // namespace regtrim
