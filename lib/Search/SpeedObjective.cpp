// The objective of a search that replays each build on a GPU.
#include "Objective.h"

using namespace llvm;

namespace regtrim {
namespace {

/// A patch must gain this much.
constexpr double WorthAPatch = 1.02;

/// A gain that was timed is certain, so a patch's price counts for much less.
double netSpeedup(const Score &Timed) {
  constexpr double WeightOfPrice = 0.05;
  return Timed.Speedup / (1 + (WeightOfPrice * Timed.Price));
}

class LeastTime : public Objective {
public:
  LeastTime(PlanEvaluator &Trials, const FunctionId &Kernel)
      : Trials(Trials), Given(Trials.Given), Kernel(Kernel) {}

  Score score(const Plan &Steps, Precision How) override {
    // It may have been ruled out since it was timed.
    if (!Trials[Steps].Clean)
      return {.Steps = Steps};
    const auto [Entry, IsNew] = Scores.try_emplace({Steps, How});
    Score &Result = Entry->second;
    if (IsNew) {
      Result = replay(Trials[Steps], How == Precision::Thorough);
      Result.Steps = Steps;
      if (isAcceptable(Result))
        Fastest = std::max(Fastest, Result.Speedup);
    }
    return Result;
  }

  bool isAcceptable(const Score &One) const override {
    return One.Harmless && One.SameOutput;
  }

  bool ranksAbove(const Score &One, const Score &Other) const override {
    return std::tuple(One.SameOutput, One.Speedup, Other.size()) >
           std::tuple(Other.SameOutput, Other.Speedup, One.size());
  }

  bool isSignificant(const Score &One, const Score &Other) const override {
    return beats(One, Other) &&
           (!isAcceptable(Other) ||
            (One.Low > Other.High &&
             netSpeedup(One) >= WorthAPatch * netSpeedup(Other)));
  }

  /// A thorough timing is slow, so the smallest that passes is taken.
  std::optional<Score> pickReduction(Plans Smaller, const Score & /*Current*/,
                                     const Score &First) override {
    const double Enough = First.Speedup / TiedSpeedup;
    stable_sort(Smaller, [&](const Plan &A, const Plan &B) {
      return std::pair(Trials[A].Price, Trials[A].ChangedLines) <
             std::pair(Trials[B].Price, Trials[B].ChangedLines);
    });
    for (const Plan &Each : Smaller)
      if (score(Each, Precision::Rough).Speedup * WorthAPatch >= Enough)
        if (Score Timed = score(Each, Precision::Thorough);
            isAcceptable(Timed) && Timed.Speedup >= Enough)
          return Timed;
    return std::nullopt;
  }

  void forgetLeader() override {
    Fastest = 0;
    // Past the deadline they would not be timed again.
    if (Given.Wanted.isOutOfTime())
      return;
    std::erase_if(Scores, [](const auto &Each) {
      return Each.first.second == Precision::Rough;
    });
  }

  bool rewardsFewerRegisters() const override { return false; }

  std::optional<Plan> fasterButWrong(const Plan &Chosen) override {
    Score Rejected;
    for (const Score &Each : make_second_range(Scores))
      if (!Each.SameOutput && Each.Speedup > Rejected.Speedup)
        Rejected = Each;
    if (!Rejected.Harmless)
      return std::nullopt;
    const double Speedup = score(Rejected.Steps, Precision::Rough).Speedup;
    if (Speedup > WorthAPatch * score(Chosen, Precision::Thorough).Speedup)
      return Rejected.Steps;
    return std::nullopt;
  }

private:
  bool leads(const Score &One, const Score &Other) const override {
    return netSpeedup(One) > TiedSpeedup * netSpeedup(Other);
  }

  /// Another kernel that is not replayed must keep its machine code. This one's
  /// other instantiations cannot, and are held to the compiler's figures.
  bool isRunnable(const Trial &Compiled) const {
    if (!Compiled.Clean)
      return false;
    for (const auto [Each, Before, After] : Given.changesIn(Compiled.Result)) {
      const bool IsOwn = Each.Kernel == Kernel && Each.Selected;
      if (whyLaunchMayFail(Each.Launch, Before, After) ||
          (IsOwn && !Given.Wanted.of(Each).isMetBy(After)))
        return false;
      if (Each.RecordedShare || (IsOwn && Given.Wanted.AllowSpills))
        continue;
      const Verdict Change = compare(Before, After, Given.Wanted.MaxSpill);
      if (Each.Kernel == Kernel ? Change == Verdict::Worse
                                : Change != Verdict::Identical)
        return false;
    }
    return true;
  }

  Score replay(const Trial &Compiled, bool Thorough) const {
    if (!isRunnable(Compiled))
      return {};
    bool Same = true;
    // Shares of the recorded time, summed over the kernel's instantiations.
    double AsWritten = 0, Measured = 0, AtWorst = 0, AtBest = 0;
    for (const auto [Index, Each] : enumerate(Given.Instances)) {
      const bool IsOwn = Each.Kernel == Kernel;
      if (!Each.RecordedShare ||
          (!IsOwn && !Compiled.Affects.contains(Each.Kernel)))
        continue;
      const RunResult Ran = Given.Replay(
          Index, Compiled.Result.Kernels[Index],
          {.Thorough = Thorough,
           .ToBeat = IsOwn ? Fastest : 0,
           .OnlyIfKnown = !Thorough && Given.Wanted.isOutOfTime()});
      // No kernel pays for another's gain, unless its own budget forces it.
      const bool MayLose =
          IsOwn && (!Thorough || Given.Wanted.of(Each).hasBudget());
      if (!Ran.Time || (!MayLose && Ran.Time->isLoss()))
        return {};
      Same &= Given.admits(Ran.Output);
      if (!IsOwn)
        continue;
      AsWritten += Each.RecordedShare;
      Measured += Each.RecordedShare / Ran.Time->Speedup;
      AtWorst += Each.RecordedShare * (1 + Ran.Time->Noise) / Ran.Time->Low;
      AtBest += Each.RecordedShare / Ran.Time->High;
    }
    if (!AsWritten)
      return {};
    return {.ChangedLines = Compiled.ChangedLines,
            .Price = Compiled.Price,
            .Harmless = true,
            .Speedup = AsWritten / Measured,
            .Low = AsWritten / AtWorst,
            .High = AsWritten / AtBest,
            .SameOutput = Same};
  }

  PlanEvaluator &Trials;
  const Problem &Given;
  const FunctionId Kernel;
  /// No plan is timed twice at one precision.
  std::map<std::pair<Plan, Precision>, Score> Scores;
  double Fastest = 0;
};

} // namespace

std::unique_ptr<Objective> speedObjective(PlanEvaluator &Trials,
                                          const FunctionId &Kernel) {
  return std::make_unique<LeastTime>(Trials, Kernel);
}

} // namespace regtrim
