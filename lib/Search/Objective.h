// What a search aims at. An objective scores measured plans for one kernel, and
// says which of two is better.
#pragma once

#include "PlanEvaluator.h"

namespace regtrim {

/// A measured plan. An objective fills in the part that it compares.
struct Score {
  Plan Steps;
  unsigned ChangedLines = 0;
  double Price = 0;
  /// It builds, and costs no other kernel, instance or launch anything.
  bool Harmless = false;

  /// The compiler's figures, summed over the kernel's selected instances.
  double Occupancy = 0;
  int Spills = 0, Stack = 0; ///< Without what --max-spill accepts.
  int FailedLaunches = 0;
  int Registers = 0;        ///< The most that one of them uses.
  double Benefit = 1;       ///< The geometric mean of their estimated benefits.
  bool NewSpills = false;   ///< Or new stack.
  bool Costly = false;      ///< Some instance is expected to be slower.
  bool IsUncounted = false; ///< And that only for want of a count.
  bool OnlyLosesOccupancy = false; ///< That is all the harm that it does.
  bool HasEnoughWarps = true;
  bool MeetsBudget = true;
  bool Repairs = false; ///< A launch starts that did not.
  /// It has a cap that only a timing or a budget could justify.
  bool HasUntimedCap = false;

  /// The replay's speed-up, and its bounds with the noise included.
  double Speedup = 0, Low = 0, High = 0;
  bool SameOutput = false; ///< As far as it was compared.

  /// The benefit that is left once the patch is paid for.
  double worth() const { return Benefit / (1 + Price); }
  /// Orders patches, the smallest and most natural first.
  auto size() const { return std::pair(Price, ChangedLines); }
  /// A few bytes fewer are not worth a patch.
  bool spillsMuchLessThan(const Score &Other) const {
    return Other.Spills > 0 && 4 * Spills <= 3 * Other.Spills;
  }
  bool hasMoreWarpsThan(const Score &Other) const {
    constexpr double Rounding = 1e-9;
    return Occupancy > Other.Occupancy + Rounding;
  }
};

class Objective {
public:
  virtual ~Objective() = default;

  /// Gives the same answer until the plan is measured anew, so that a search
  /// which is run again from the start takes the same path.
  virtual Score score(const Plan &Steps, Precision How) = 0;
  /// Whether the plan may be the patch.
  virtual bool isAcceptable(const Score &One) const = 0;
  /// Orders plans, acceptable or not, by how promising they are.
  virtual bool ranksAbove(const Score &One, const Score &Other) const = 0;

  /// Whether \p One is acceptable and better by more than a tie, size aside.
  bool beats(const Score &One, const Score &Other) const {
    return isAcceptable(One) && (!isAcceptable(Other) || leads(One, Other));
  }
  /// Whether it beats \p Other, or ties with a smaller or more natural patch.
  bool isPreferable(const Score &One, const Score &Other) const {
    return beats(One, Other) || (isAcceptable(One) && !beats(Other, One) &&
                                 One.size() < Other.size());
  }
  /// Whether the first's gain is more than noise, of which a compiler has none.
  virtual bool isSignificant(const Score &, const Score &) const {
    return true;
  }

  /// The one of \p Smaller to take in place of \p Current, if any is as good.
  /// Current is what earlier reductions have left of \p First.
  virtual std::optional<Score>
  pickReduction(Plans Smaller, const Score &Current, const Score &First) = 0;

  /// Whether a tighter cap that a kernel fits tends to score better. If not,
  /// any cap may be the best.
  virtual bool rewardsFewerRegisters() const = 0;
  /// The objective for the best that the compiler does alone.
  virtual Objective &forAnnotations() { return *this; }
  /// Tells it what that best is.
  virtual void setBestAnnotation(const Plan & /*Steps*/) {}
  /// The best plan is ruled out, so those that fell behind it matter again.
  virtual void forgetLeader() {}
  /// A plan that would have beaten \p Chosen, but for its output.
  virtual std::optional<Plan> fasterButWrong(const Plan & /*Chosen*/) {
    return {};
  }

private:
  /// What beats() asks about two acceptable plans.
  virtual bool leads(const Score &One, const Score &Other) const = 0;
};

/// The budget, or else the most occupancy that is worth the work it adds.
std::unique_ptr<Objective> occupancyObjective(PlanEvaluator &Trials,
                                              const FunctionId &Kernel);
/// The fastest replay with the same output, within the budget.
std::unique_ptr<Objective> speedObjective(PlanEvaluator &Trials,
                                          const FunctionId &Kernel);

} // namespace regtrim
