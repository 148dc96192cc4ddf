// The objective of a search that has no timing, only the compiler's figures.
#include "Objective.h"

#include "EstimateBenefit.h"

#include <cmath>

using namespace llvm;

namespace regtrim {
namespace {

/// From here on, a cap alone mostly made kernels slower.
constexpr double RoomyOccupancy = 0.5;
/// A build may be estimated a little worse than another, and still tie.
constexpr double LeastTie = 0.95, ClearLead = 1.1;

double occupancyOf(const Figures &Kernel) {
  return Kernel.Resident ? Kernel.Resident->fraction() : 0;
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
                    .Price = Measured.Price,
                    .Harmless = Measured.Clean};
    if (!Measured.Clean)
      return Result;
    bool LosesOccupancy = false, HelpsCrowded = false;
    double Weight = HasBudget ? 1 : INFINITY;
    for (const auto [Each, Before, After] : Given.changesIn(Measured.Result)) {
      Result.Harmless &= !whyLaunchMayFail(Each.Launch, Before, After);
      if (!isOwn(Each)) {
        Result.Harmless &= compare(Before, After) != Verdict::Worse;
        continue;
      }
      const Aim Wanted = Given.Wanted.of(Each);
      addInstance(Wanted, Before, After, Result);
      Weight = std::min(Weight, weightOfPrice(Before));
      // A budget may loosen a cap that spills, at the cost of occupancy.
      LosesOccupancy |= After.warps() < Before.warps() &&
                        !(Wanted.hasBudget() && Before.Used.spillBytes());
      HelpsCrowded |= occupancyOf(Before) < RoomyOccupancy &&
                      regressionsOf(After, Before).inResources();
    }
    Result.Price *= Weight;
    Result.OnlyLosesOccupancy = Result.Harmless && LosesOccupancy;
    Result.Harmless &= !LosesOccupancy;
    if (Work == AddedWork::Ignored ||
        (Given.Wanted.TakesAnyCap && !HasBudget && !Measured.HasRewrite)) {
      Result.Price = 0;
      return Result;
    }
    // A rewrite does not justify a cap that would get as far without it.
    Result.HasUntimedCap =
        Measured.HasCap && !HasBudget && !Given.Wanted.TakesAnyCap &&
        !HelpsCrowded && !Result.Repairs &&
        (!Measured.HasRewrite || !(Result.hasMoreWarpsThan(Annotated) ||
                                   Result.spillsMuchLessThan(Annotated)));
    addBenefit(Result);
    return Result;
  }

  bool isAcceptable(const Score &One) const override {
    if (HasBudget)
      return One.Harmless && One.MeetsBudget &&
             (!One.NewSpills || Given.Wanted.AllowSpills || One.Repairs);
    return One.Harmless && (One.Repairs || (!One.NewSpills && !One.Costly &&
                                            !One.HasUntimedCap));
  }

  bool ranksAbove(const Score &One, const Score &Other) const override {
    auto Distance = [](const Score &Each) {
      return std::tuple(!Each.Harmless, Each.Spills + Each.Stack, -Each.worth(),
                        Each.Registers, Each.size());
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
      if (isAcceptable(Each) &&
          (!beats(Current, Each) || hasNeedlessLoss(Current, Each)) &&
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

  void setBestAnnotation(const Plan &Steps) override {
    Annotated = forAnnotations().score(Steps, Precision::Thorough);
  }

private:
  bool isOwn(const Instance &Each) const {
    return Each.Kernel == Kernel && Each.Selected;
  }

  static void addInstance(const Aim &Wanted, const Figures &Before,
                          const Figures &After, Score &Total) {
    const Regressions Lost = regressionsOf(Before, After, Wanted.MaxSpill);
    const int Stored = After.Used.storedSpillBytes();
    const bool IsAccepted = Stored && Stored <= Wanted.MaxSpill;
    Total.Occupancy += occupancyOf(After);
    Total.Spills += IsAccepted ? 0 : After.Used.spillBytes();
    Total.Stack +=
        std::max(0, After.Used.stackBytes() - (IsAccepted ? Stored : 0));
    Total.FailedLaunches += static_cast<int>(After.FailedLaunches.size());
    Total.Registers = std::max(Total.Registers, After.Used.Registers);
    Total.NewSpills |= Lost.Spills || Lost.Stack;
    Total.HasEnoughWarps &= occupancyOf(After) >= EnoughOccupancy;
    Total.MeetsBudget &= Wanted.isMetBy(After);
    // A budget that is tighter than the launch needs is met without spills.
    Total.Repairs |=
        After.FailedLaunches.size() < Before.FailedLaunches.size() &&
        Wanted.isMetBy(Before);
  }

  /// Counting takes about as long as a compile, so it is done only for a build
  /// that gains something and might be chosen. Where the machine code gives an
  /// estimate, that is one which has come as far as a compile.
  bool isWorthCounting(const Score &One) const {
    const Trial &Measured = Trials[One.Steps];
    if ((!Measured.IsCounted &&
         (Measured.IsScreened || HasBudget || One.NewSpills || !Given.Count)) ||
        !isAcceptable(One))
      return false;
    return any_of(Given.changesIn(Measured.Result), [&](const auto &Change) {
      const auto &[Each, Before, After] = Change;
      return isOwn(Each) && (regressionsOf(After, Before).inResources() ||
                             !Given.Wanted.of(Each).isMetBy(Before));
    });
  }

  /// Whether a step is worth a cap's spills is for --max-spill to say. So the
  /// accesses and the waits that come with them are not held against it again.
  Figures asWeighed(const Score &One, const Figures &Before,
                    Figures After) const {
    if (!HasBudget && !One.Repairs && !Trials[One.Steps].HasRewrite &&
        regressionsOf(Before, After).Spills) {
      After.Used.Work.ScratchAccesses = Before.Used.Work.ScratchAccesses;
      After.Used.Work.LoadWaits = Before.Used.Work.LoadWaits;
    }
    return After;
  }

  void addBenefit(Score &Total) const {
    std::optional<CountedBuild> Counted;
    if (isWorthCounting(Total))
      Counted.emplace(Trials.count(Total.Steps));
    double Product = 1;
    int Instances = 0;
    for (const auto [Number, Each, Before, After] :
         enumerate(Given.Instances, Given.Baseline.Kernels,
                   Trials[Total.Steps].Result.Kernels)) {
      if (!isOwn(Each))
        continue;
      double Benefit =
          estimatedBenefit(Before, asWeighed(Total, Before, After));
      if (Counted && Counted->Built.Kernels[Number].Used.CodeHash !=
                         Before.Used.CodeHash) {
        const bool NeedsCount = Trials[Total.Steps].IsCounted;
        if (const auto &Executed = Counted->Executed[Number]) {
          // The added work may be in a loop, where the code shows it only once.
          const double ByCount = countedBenefit(
              Before, After, Counted->Built.Kernels[Number], *Executed);
          Benefit = NeedsCount ? ByCount : std::min(Benefit, ByCount);
        } else {
          Total.IsUncounted |= NeedsCount;
        }
      }
      Product *= Benefit;
      ++Instances;
      Total.Costly |= Benefit < LeastTie || Total.IsUncounted;
    }
    Total.Benefit = std::pow(Product, 1.0 / Instances);
  }

  /// A cap is also a target, and can raise the count. Only a timing could show
  /// that a larger patch with fewer warps is the better one.
  static bool hasNeedlessLoss(const Score &Larger, const Score &Smaller) {
    return Smaller.hasMoreWarpsThan(Larger) &&
           Smaller.Spills <= Larger.Spills && Smaller.Stack <= Larger.Stack;
  }

  /// Whether its smaller spills pay for \p One's patch.
  static bool paysInSpills(const Score &One, const Score &Other) {
    return One.spillsMuchLessThan(Other) &&
           One.worth() >= LeastTie * Other.worth();
  }

  static bool isClearlyCheaper(const Score &One, const Score &Other) {
    return One.Spills <= Other.Spills &&
           One.worth() > ClearLead * Other.worth();
  }

  /// Both builds do what was asked, so a natural patch may cost a little more.
  static bool leadsUnderBudget(const Score &One, const Score &Other) {
    if (One.spillsMuchLessThan(Other))
      return One.Price <= Other.Price || (Other.NewSpills && !One.NewSpills) ||
             paysInSpills(One, Other);
    return !Other.Steps.empty() && isClearlyCheaper(One, Other);
  }

  bool leads(const Score &One, const Score &Other) const override {
    if (One.FailedLaunches != Other.FailedLaunches)
      return One.FailedLaunches < Other.FailedLaunches;
    if (HasBudget)
      return leadsUnderBudget(One, Other);
    if (One.Repairs && (One.NewSpills || Other.NewSpills))
      return paysInSpills(One, Other);
    if (One.hasMoreWarpsThan(Other))
      return One.worth() >= Other.worth();
    if (Other.hasMoreWarpsThan(One))
      return One.worth() > Other.worth();
    const bool ShrinksStack = Other.Stack && 4 * One.Stack <= 3 * Other.Stack;
    return paysInSpills(One, Other) ||
           ((ShrinksStack || !Other.Steps.empty()) &&
            isClearlyCheaper(One, Other));
  }

  PlanEvaluator &Trials;
  const Problem &Given;
  const FunctionId Kernel;
  const AddedWork Work;
  const bool HasBudget;
  Score Annotated; ///< The best of the compiler alone.
  std::unique_ptr<Objective> IgnoringWork;
};

} // namespace

std::unique_ptr<Objective> occupancyObjective(PlanEvaluator &Trials,
                                              const FunctionId &Kernel) {
  return std::make_unique<MostOccupancy>(Trials, Kernel, AddedWork::Weighed);
}

} // namespace regtrim
