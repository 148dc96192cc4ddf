// Adds pins to a plan as its last step, and scores the result like any other.
#include "PinPlans.h"

using namespace llvm;

namespace regtrim {

static std::optional<Plan> withPins(PlanEvaluator &Trials, const Plan &Lost) {
  Trials.compileNow(Lost);
  const Trial &Tried = Trials[Lost];
  std::map<FunctionId, Candidate> Pins =
      Trials.Given.Pin(Trials.toRound(Tried.Steps), Tried.Affects);
  if (Pins.empty())
    return std::nullopt;
  Plan Pinned = Trials.Rewrites.extend(Tried.Steps, std::move(Pins));
  Trials.compileNow(Pinned);
  return Pinned;
}

void offerPinnedPlans(PlanEvaluator &Trials, Objective &By, const Plan &Chosen,
                      ArrayRef<Score> Lost,
                      function_ref<bool(const Plan &)> Accepts) {
  Plans Wanted;
  if (const std::optional<Plan> Missed = By.fasterButWrong(Chosen))
    Wanted.push_back(*Missed);
  if (!Trials.Given.Pin || (Wanted.empty() && Lost.empty()))
    return;
  const Score ToBeat = By.score(Chosen, Precision::Thorough);
  auto Wins = [&](const Score &One) {
    return By.beats(One, ToBeat) && By.isSignificant(One, ToBeat);
  };
  for (const Score &Each : Lost)
    if (Wins(Each))
      Wanted.push_back(Each.Steps);

  const Aim &Asked = Trials.Given.Wanted;
  for (const Plan &Each :
       ArrayRef(Wanted).take_front(Asked.byEffort(1, 3, 8))) {
    const std::optional<Plan> Pinned = withPins(Trials, Each);
    if (Pinned && Wins(By.score(*Pinned, Precision::Thorough)) &&
        Accepts(*Pinned))
      return;
    // The first is tried even past the deadline, or the search was for nothing.
    if (Asked.isOutOfTime())
      return;
  }
}

} // namespace regtrim
