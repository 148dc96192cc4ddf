#include "Judge.h"

#include "Merit.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

Score Judge::score(const Plan &Steps, const Trial &Measured) const {
  Score Result = {Steps, Measured.ChangedLines};
  Result.Harmless = Measured.Clean;
  if (!Measured.Clean)
    return Result;
  for (const auto [Index, Each] : enumerate(Given.Instances)) {
    const Figures &Before = Given.Baseline.Kernels[Index];
    const Figures &After = Measured.Result.Kernels[Index];
    Result.Harmless &= !whyLaunchMayFail(Each.Launch, Before, After);
    if (Each.Kernel != Kernel || !Each.Selected) {
      Result.Harmless &= compare(Before, After) != Verdict::Worse;
      continue;
    }
    // A budget may loosen a cap that spills, at the cost of occupancy.
    const bool MayLoseStep =
        Given.Wanted.of(Each).hasBudget() && Before.Used.spillBytes();
    Result.Harmless &= MayLoseStep || After.warps() >= Before.warps();
    Result.Occupancy += After.Resident ? After.Resident->fraction() : 0;
    Result.Spills += After.Used.spillBytes();
    Result.Stack += After.Used.stackBytes();
    Result.Registers = std::max(Result.Registers, After.Used.Registers);
    Result.NewSpills |= After.Used.spillBytes() > Before.Used.spillBytes() ||
                        After.Used.stackBytes() > Before.Used.stackBytes();
    // An instance that gains nothing may come out a little longer.
    constexpr double LeastMerit = 0.95;
    const double Merit = WeighsWork ? meritOf(After, Before) : 1;
    Result.Merit *= Merit;
    Result.Costly |= Merit < LeastMerit;
    Result.HasEnoughWarps &= hasEnoughWarps(After);
    Result.MeetsBudget &= Given.Wanted.of(Each).isMetBy(After);
  }
  return Result;
}

bool Judge::isAcceptable(const Score &One) const {
  if (HasBudget)
    return One.Harmless && One.MeetsBudget &&
           (!One.NewSpills || Given.Wanted.AllowSpills);
  return One.Harmless && !One.NewSpills && !One.Costly;
}

/// A few bytes fewer are not worth a patch.
static bool spillsMuchLess(const Score &One, const Score &Other) {
  return Other.Spills > 0 && 4 * One.Spills <= 3 * Other.Spills;
}

bool Judge::beats(const Score &One, const Score &Other) const {
  if (!isAcceptable(One) || !isAcceptable(Other))
    return isAcceptable(One);
  constexpr double Noise = 1e-9, ClearLead = 1.1;
  if (HasBudget)
    return spillsMuchLess(One, Other) ||
           (One.Spills <= Other.Spills && One.Merit > ClearLead * Other.Merit &&
            !Other.Steps.empty());
  if (One.Occupancy > Other.Occupancy + Noise)
    return One.Merit >= Other.Merit;
  if (One.Occupancy > Other.Occupancy - Noise)
    return spillsMuchLess(One, Other);
  return One.Merit > Other.Merit;
}

bool Judge::isPreferable(const Score &One, const Score &Other) const {
  return beats(One, Other) || (isAcceptable(One) && !beats(Other, One) &&
                               One.ChangedLines < Other.ChangedLines);
}

bool Judge::isCloser(const Score &One, const Score &Other) {
  auto Distance = [](const Score &Each) {
    return std::tuple(!Each.Harmless, Each.Spills + Each.Stack, -Each.Merit,
                      Each.Registers, Each.ChangedLines);
  };
  return Distance(One) < Distance(Other);
}

} // namespace regtrim
