// The objective of a search that has no timing, only the compiler's figures.
#include "Objective.h"

#include <cmath>

using namespace llvm;

namespace regtrim {
namespace {

/// From here on, more occupancy pays only where it costs next to nothing.
constexpr double EnoughOccupancy = 0.625;

double worthOfWarps(const Figures &Kernel) {
  if (!Kernel.warps())
    return 1;
  const double Share = Kernel.Resident->fraction() / EnoughOccupancy;
  return std::pow(Share, Share < 1 ? 1.2 : 0.1);
}

double growth(int After, int Before) { return (After + 1.0) / (Before + 1.0); }

/// Shared memory comes out of the L1 cache. A little is not missed.
double costOfLostCache(const Figures &After, const Figures &Before) {
  constexpr double HalvesTheSpeed = 80 * 1024;
  const int Blocks = After.Resident ? After.Resident->Blocks : 0;
  const int Added = After.Used.Shared + After.Used.AddedDynamicShared -
                    Before.Used.Shared - Before.Used.AddedDynamicShared;
  const int Taken = Blocks * std::max(0, Added);
  return 1 + std::pow(Taken / HalvesTheSpeed, 2);
}

/// Above 1, the occupancy that \p After gains is expected to outweigh the work
/// that it adds. It is not a speed-up. The constants were fitted to replays.
double estimatedBenefit(const Figures &After, const Figures &Before) {
  const StaticWork &New = After.Used.Work, &Old = Before.Used.Work;
  constexpr int ScratchWeight = 3;
  double Cost =
      growth(New.Instructions + (ScratchWeight * New.ScratchAccesses),
             Old.Instructions + (ScratchWeight * Old.ScratchAccesses));
  Cost *= std::max(1.0, growth(New.LoadWaits, Old.LoadWaits));
  Cost *= std::sqrt(std::max(1.0, growth(New.Loads, Old.Loads)));
  Cost *= costOfLostCache(After, Before);
  // Much less code is a loop that is no longer unrolled. Then the counts do not
  // compare, and such builds mostly lost.
  constexpr double LeastCode = 0.9, UnknownCost = 3;
  if (growth(New.Instructions - New.ScratchAccesses,
             Old.Instructions - Old.ScratchAccesses) < LeastCode)
    Cost = std::max(Cost, UnknownCost);
  return worthOfWarps(After) / worthOfWarps(Before) / Cost;
}

/// A few bytes fewer are not worth a patch.
bool spillsMuchLess(const Score &One, const Score &Other) {
  return Other.Spills > 0 && 4 * One.Spills <= 3 * Other.Spills;
}

enum class AddedWork : char { Weighed, Ignored };

class MostOccupancy : public Objective {
public:
  MostOccupancy(PlanEvaluator &Trials, const FunctionId &Kernel, AddedWork Work)
      : Trials(Trials), Given(Trials.Given), Kernel(Kernel), Work(Work),
        HasBudget(Given.hasBudgetFor(Kernel)) {}

  Score score(const Plan &Steps, Precision /*How*/) override {
    const Trial &Measured = Trials[Steps];
    Score Result = {.Steps = Steps,
                    .ChangedLines = Measured.ChangedLines,
                    .Harmless = Measured.Clean};
    if (!Measured.Clean)
      return Result;
    for (const auto [Each, Before, After] : Given.changesIn(Measured.Result)) {
      Result.Harmless &= !whyLaunchMayFail(Each.Launch, Before, After);
      if (Each.Kernel == Kernel && Each.Selected)
        addInstance(Given.Wanted.of(Each), Before, After, Result);
      else
        Result.Harmless &= compare(Before, After) != Verdict::Worse;
    }
    return Result;
  }

  bool isAcceptable(const Score &One) const override {
    if (HasBudget)
      return One.Harmless && One.MeetsBudget &&
             (!One.NewSpills || Given.Wanted.AllowSpills);
    return One.Harmless && !One.NewSpills && !One.Costly;
  }

  bool ranksAbove(const Score &One, const Score &Other) const override {
    auto Distance = [](const Score &Each) {
      return std::tuple(!Each.Harmless, Each.Spills + Each.Stack, -Each.Benefit,
                        Each.Registers, Each.ChangedLines);
    };
    return Distance(One) < Distance(Other);
  }

  std::optional<Score> pickReduction(Plans Smaller, const Score &Current,
                                     const Score & /*First*/) override {
    std::vector<Score> Scores;
    for (const Plan &Each : Smaller)
      Scores.push_back(score(Each, Precision::Thorough));
    stable_sort(Scores, std::bind_front(&Objective::ranksAbove, this));
    std::optional<Score> Next;
    for (const Score &Each : Scores)
      if (isAcceptable(Each) && !beats(Current, Each) &&
          (!Next || isPreferable(Each, *Next)))
        Next = Each;
    return Next;
  }

  bool rewardsFewerRegisters() const override { return true; }

  /// The best of the compiler alone is shown whatever work it adds.
  Objective &forAnnotations() override {
    if (!IgnoringWork)
      IgnoringWork =
          std::make_unique<MostOccupancy>(Trials, Kernel, AddedWork::Ignored);
    return *IgnoringWork;
  }

private:
  void addInstance(const Aim &Wanted, const Figures &Before,
                   const Figures &After, Score &Total) const {
    const Regressions Lost = regressionsOf(Before, After);
    const double Share = After.Resident ? After.Resident->fraction() : 0;
    // A budget may loosen a cap that spills, at the cost of occupancy.
    Total.Harmless &=
        !Lost.Occupancy || (Wanted.hasBudget() && Before.Used.spillBytes());
    Total.Occupancy += Share;
    Total.Spills += After.Used.spillBytes();
    Total.Stack += After.Used.stackBytes();
    Total.Registers = std::max(Total.Registers, After.Used.Registers);
    Total.NewSpills |= Lost.Spills || Lost.Stack;
    Total.HasEnoughWarps &= Share >= EnoughOccupancy;
    Total.MeetsBudget &= Wanted.isMetBy(After);
    // An instance that gains nothing may come out a little longer.
    constexpr double LeastBenefit = 0.95;
    const double Benefit =
        Work == AddedWork::Weighed ? estimatedBenefit(After, Before) : 1;
    Total.Benefit *= Benefit;
    Total.Costly |= Benefit < LeastBenefit;
  }

  bool leads(const Score &One, const Score &Other) const override {
    constexpr double Rounding = 1e-9, ClearLead = 1.1;
    if (HasBudget)
      return spillsMuchLess(One, Other) ||
             (One.Spills <= Other.Spills && !Other.Steps.empty() &&
              One.Benefit > ClearLead * Other.Benefit);
    if (One.Occupancy > Other.Occupancy + Rounding)
      return One.Benefit >= Other.Benefit;
    if (One.Occupancy > Other.Occupancy - Rounding)
      return spillsMuchLess(One, Other);
    return One.Benefit > Other.Benefit;
  }

  PlanEvaluator &Trials;
  const Problem &Given;
  const FunctionId Kernel;
  const AddedWork Work;
  const bool HasBudget;
  std::unique_ptr<Objective> IgnoringWork;
};

} // namespace

std::unique_ptr<Objective> occupancyObjective(PlanEvaluator &Trials,
                                              const FunctionId &Kernel) {
  return std::make_unique<MostOccupancy>(Trials, Kernel, AddedWork::Weighed);
}

} // namespace regtrim
