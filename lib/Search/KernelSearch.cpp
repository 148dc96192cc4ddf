// The steps of a kernel's search that are the same for every objective.
#include "KernelSearch.h"

using namespace llvm;

namespace regtrim {

std::optional<Attempts> KernelSearch::rank(Attempts Tried) const {
  Plans Capped;
  for (const Attempt &Each : Tried)
    Capped.push_back(Space.capped(Each.Rewrite, Each.Cap));
  if (!Trials.isMeasured(Capped))
    return std::nullopt;
  for (const auto [Each, Steps] : zip(Tried, Capped))
    Each.Scored = By.score(Steps, Precision::Rough);
  sortByRank(Tried);
  return Tried;
}

void KernelSearch::sortByRank(Attempts &Scored) const {
  stable_sort(Scored, [&](const Attempt &A, const Attempt &B) {
    return By.ranksAbove(A.Scored, B.Scored);
  });
}

/// A rough score may owe its lead to screening or to luck, so the finalists are
/// compiled from source and scored afresh.
std::optional<Score> KernelSearch::choose(ArrayRef<Plan> Finalists) const {
  if (!Trials.isCompiled(Finalists))
    return std::nullopt;
  Score Best = By.score(Finalists.empty() ? Plan() : Finalists.front(),
                        Precision::Thorough);
  for (const Plan &Each : Finalists)
    if (Score Next = By.score(Each, Precision::Thorough);
        By.isPreferable(Next, Best))
      Best = std::move(Next);
  return Best;
}

/// Drops steps and helpers for as long as the result is as good.
std::optional<Score> KernelSearch::minimise(const Score &First) const {
  for (Score Current = First;;) {
    const Plans Smaller = Space.reductions(Current.Steps);
    if (!Trials.isCompiled(Smaller))
      return std::nullopt;
    std::optional<Score> Next = By.pickReduction(Smaller, Current, First);
    if (!Next)
      return Current;
    Current = std::move(*Next);
  }
}

std::optional<Plan> KernelSearch::bestAnnotation() const {
  const KernelSearch Alone = {Trials, Space, By.forAnnotations()};
  const std::optional<Shortlist> Found =
      (By.rewardsFewerRegisters() ? descendWithCaps : tryEveryCap)(Alone);
  const auto Best = Found ? Alone.choose(Found->Finalists) : std::nullopt;
  if (!Best)
    return std::nullopt;
  const Score Fallback = Alone.By.score(Found->Fallback, Precision::Thorough);
  return Alone.By.isSignificant(*Best, Fallback) ? Best->Steps : Fallback.Steps;
}

std::optional<Plan> KernelSearch::bestPlan() const {
  const std::optional<Plan> Annotation = bestAnnotation();
  if (!Annotation)
    return std::nullopt;
  By.setBestAnnotation(*Annotation);
  const Score Untouched = By.score({}, Precision::Thorough);
  const Score Annotated = By.score(*Annotation, Precision::Thorough);
  const bool Helps = Space.MayAnnotate && By.beats(Annotated, Untouched);
  const Score &Start = Helps ? Annotated : Untouched;
  const std::optional<Shortlist> Found =
      By.rewardsFewerRegisters() ? descendWithRewrites(*this, Start, Annotated)
                                 : refineLeaders(*this, Start);
  std::optional<Score> Best = Found ? choose(Found->Finalists) : std::nullopt;
  if (!Best)
    return std::nullopt;
  const Score Fallback = By.score(Found->Fallback, Precision::Thorough);
  if (!By.beats(*Best, Fallback) || !By.isSignificant(*Best, Fallback))
    return Fallback.Steps;
  Best = minimise(*Best);
  if (!Best)
    return std::nullopt;
  return By.isSignificant(*Best, Fallback) ? Best->Steps : Fallback.Steps;
}

} // namespace regtrim
