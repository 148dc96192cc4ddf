#include "KernelSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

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
  // A few spills may be the screening's own.
  constexpr int FewBytes = 96;
  if (const Score *Nearest = Tried.empty() ? nullptr : &Tried.front().Scored;
      Nearest && Nearest->NewSpills && Nearest->Spills <= FewBytes &&
      !Trials.hasExactly(Nearest->Steps))
    return std::nullopt;
  return Tried;
}

std::optional<Plan> KernelSearch::bestAnnotation() {
  if (!Trials.has(Plan()))
    return std::nullopt;
  const Judge By(Given, Kernel, /*WeighsWork=*/false);
  Score Best = By.score({}, Trials[{}]);
  const int Registers = Best.Registers;
  // Spills are not monotone in the cap, so look past the first miss.
  int Misses = 0;
  for (const int Level : Open.Levels) {
    const auto Tried = attempt({Plan()}, Open.capsAt(Level), By);
    if (!Tried)
      return std::nullopt;
    Misses += Level < Registers;
    for (const Attempt &Each : *Tried) {
      const bool Nearer =
          !By.isAcceptable(Best) && Each.Scored.Harmless &&
          Each.Scored.MeetsBudget &&
          (!Best.MeetsBudget || Each.Scored.Spills < Best.Spills);
      if (Nearer || By.isPreferable(Each.Scored, Best)) {
        Best = Each.Scored;
        Misses = 0;
      }
    }
    if (Misses == 2)
      break;
  }
  return Trials.confirmed(Best.Steps);
}

/// Under a tight cap nvcc's front end recomputes values, which screening does
/// not see: it can show 160 bytes of spills where a compile has none. So these
/// capped builds, of the rewrites that do best with no cap, are worth a
/// compile.
static Field worthCompiling(ArrayRef<KernelSearch::Attempt> Free,
                            ArrayRef<KernelSearch::Attempt> Capped,
                            size_t Most) {
  constexpr int HopelessBytes = 512;
  auto ScoreOf = [](ArrayRef<KernelSearch::Attempt> Among,
                    const Plan &Rewrite) {
    const auto *Found = find_if(
        Among, [&](const auto &Each) { return Each.Rewrite == Rewrite; });
    return Found == Among.end() ? nullptr : &Found->Scored;
  };
  const Score *Unaided = ScoreOf(Capped, Plan());
  Field Plans;
  for (const KernelSearch::Attempt &Each : Free)
    if (const Score &Tight = *ScoreOf(Capped, Each.Rewrite);
        Unaided && Tight.Harmless && Plans.size() < Most &&
        Tight.Spills < std::min(Unaided->Spills, HopelessBytes))
      Plans.push_back(Tight.Steps);
  return Plans;
}

/// Tries \p Entrants with no cap, and under the first kind of cap at \p Level;
/// if none then beats \p Best, the nearest under the other kinds too.
std::optional<KernelSearch::Heat> KernelSearch::heat(const Field &Entrants,
                                                     int Level, Score &Best,
                                                     const Judge &By) {
  std::vector<Step> Caps =
      Open.MayAnnotate ? Open.capsAt(Level) : std::vector<Step>();
  // The kernel may have this very cap already, so that none is on offer.
  if (Caps.empty())
    Caps.emplace_back();
  const auto Free = attempt(Entrants, Step(), By);
  const auto Capped = attempt(Entrants, Caps.front(), By);
  if (!Free || !Capped)
    return std::nullopt;
  // With no budget, the next round tries the cap on the rewritten text anyway.
  if (Given.Wanted.hasBudgetFor(Kernel, Given.Instances) &&
      !Trials.hasExactly(
          worthCompiling(*Free, *Capped, Given.Wanted.byEffort(1, 3, 8))))
    return std::nullopt;

  Heat Result = {*Capped};
  auto Enter = [&](const Attempts &Tried) {
    for (const auto &[Rewrite, Scored] : Tried) {
      Result.Improves |= By.beats(Scored, Best);
      if (By.isPreferable(Scored, Best))
        Best = Scored;
      if (Scored.Harmless && !Scored.NewSpills && Scored.Registers <= Level &&
          !is_contained(Result.Fitting, Rewrite))
        Result.Fitting.push_back(Rewrite);
    }
  };
  Enter(*Free);
  Enter(*Capped);
  Field Nearest = {Plan()};
  for (const Attempt &Each : ArrayRef(*Capped).take_front(
           Result.Improves ? 0 : Given.Wanted.byEffort(1, 3, 8)))
    Nearest.push_back(Each.Rewrite);
  const auto Others = attempt(Nearest, ArrayRef(Caps).drop_front(), By);
  if (!Others)
    return std::nullopt;
  Enter(*Others);
  return Result;
}

/// For each pass, the rewrite that does most for the kernel in \p Ranked.
static Field partnersIn(ArrayRef<KernelSearch::Attempt> Ranked) {
  const Score &Unaided = find_if(Ranked, [](const auto &Each) {
                           return Each.Rewrite.empty();
                         })->Scored;
  Field Partners;
  for (const auto &[Rewrite, Scored] : Ranked)
    if (Scored.Harmless &&
        std::pair(Scored.Spills, Scored.Registers) <
            std::pair(Unaided.Spills, Unaided.Registers) &&
        none_of(Partners,
                [&](const Plan &Other) { return usesPassOf(Other, Rewrite); }))
      Partners.push_back(Rewrite);
  return Partners;
}

/// A heat of \p Rewrites and then, while none fits or spills remain, of the
/// nearest with each partner.
std::optional<KernelSearch::Heat> KernelSearch::race(const Field &Rewrites,
                                                     int Level, Score &Best,
                                                     const Judge &By) {
  std::optional<Heat> Last = heat(Rewrites, Level, Best, By);
  if (!Last)
    return std::nullopt;
  if (Partners.empty())
    Partners = partnersIn(Last->Ranked);
  Heat All = *Last;
  for (size_t Left = Given.Wanted.byEffort(0, 2, 4);
       Left && !All.Improves && (All.Fitting.empty() || Best.Spills); --Left) {
    const Attempt Nearest = Last->Ranked.front();
    Field Pairs;
    for (const Plan &Partner : Partners)
      if (!usesPassOf(Nearest.Rewrite, Partner))
        Pairs.push_back(Open.merge(Nearest.Rewrite, Partner));
    if (Pairs.empty())
      break;
    Last = heat(Pairs, Level, Best, By);
    if (!Last)
      return std::nullopt;
    All.Improves = Last->Improves;
    append_range(All.Fitting, Last->Fitting);
    if (!Judge::isCloser(Last->Ranked.front().Scored, Nearest.Scored))
      break;
  }
  return All;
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
  if (!Annotated)
    return std::nullopt;
  const Judge By(Given, Kernel, /*WeighsWork=*/true);
  const Score Untouched = By.score({}, Trials[{}]);
  Score Best = By.score(*Annotated, Trials[*Annotated]);
  if (!Open.MayAnnotate || !By.beats(Best, Untouched))
    Best = Untouched;

  Partners.clear();
  Field Rewrites = Open.singleRewrites();
  int Misses = 0;
  for (const auto [Index, Level] : enumerate(Open.Levels)) {
    // A level that the kernel is at already is worth a try only for its spills.
    const bool Holds = Level >= Best.Registers && By.isAcceptable(Best);
    const bool Passed = Index + 1 < Open.Levels.size() &&
                        Open.Levels[Index + 1] >= Best.Registers;
    if (Holds && (Passed || !Best.Spills))
      continue;
    if (Best.HasEnoughWarps && !Best.Spills &&
        !Given.Wanted.hasBudgetFor(Kernel, Given.Instances))
      Rewrites.clear();
    if (!is_contained(Rewrites, Plan()))
      Rewrites.emplace_back();
    const std::optional<Heat> Result = race(Rewrites, Level, Best, By);
    if (!Result)
      return std::nullopt;
    if (Holds)
      continue;
    Misses = Result->Improves ? 0 : Misses + 1;
    if (Result->Fitting.empty() || Misses == 2)
      break;
    Rewrites = Result->Fitting;
  }
  if (!Trials.hasExactly(Best.Steps))
    return std::nullopt;
  return By.beats(Best, Untouched) ? minimise(Best, By) : Plan();
}

} // namespace regtrim
