// Draws the verdict from all the trials.
#include "Trials.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {

std::string Trials::describeGap(uint8_t IndicesInUse,
                                bool &IsOnlyFusion) const {
  std::optional<std::pair<Gap, Side>> Worst;
  for (const Side Of : BothSides)
    for (const Gap &Each : Counted[Of].gaps(IndicesInUse))
      if (!Worst || Each.Lacks < Worst->first.Lacks)
        Worst.emplace(Each, Of);
  if (!Worst || (Compares == Strictness::WithinTolerance &&
                 Worst->first.Lacks != Gap::Kind::Store))
    return "";
  IsOnlyFusion = Worst->first.Lacks == Gap::Kind::Fusion;
  constexpr std::array Wordings = {
      "no input reached the store{0} of the {1} kernel",
      "no input reached the code{0} of the {1} kernel",
      "only the first thread or block reached the store{0} of the {1} kernel",
      "no input tried the condition{0} of the {1} kernel at its boundary",
      "no input showed how the sum{0} of the {1} kernel is fused"};
  std::string Reason =
      formatv(Wordings[static_cast<size_t>(Worst->first.Lacks)],
              atPlaceOf(Runs.ptx(Worst->second), Worst->first.At),
              Worst->second == Before ? "original" : "edited");
  if (!CountsUnsoundInputs)
    Reason += "; on some inputs the original " + LastHazard;
  else if (RanOutOfWork)
    Reason += "; some inputs ran out of steps";
  return Reason;
}

ResultsCheck Trials::verdict(uint8_t IndicesInUse) const {
  ResultsCheck Result = conclude(IndicesInUse);
  if (Compares != Strictness::OnlyFusion)
    Result.Covered = Counted[After].figures();
  Result.Covered.Inputs = Kept.size();
  Result.Executed = Fusion.Executed;
  return Result;
}

ResultsCheck Trials::conclude(uint8_t IndicesInUse) const {
  using Verdict = ResultsCheck::Verdict;
  if (Difference)
    return *Difference;
  const std::string Obstacle =
      hasDoubt() || !Kept.empty() ? Doubt
      : RanOutOfWork ? "the original ran out of steps on every input"
      : gotStuck()   ? "on every input, " + WhereStuck
                     : "";
  if (!Obstacle.empty() && Compares != Strictness::OnlyFusion)
    return {.Reason = Obstacle, .IsOwedToEdit = hasDoubt() && !IsHopeless};
  if (!LateDoubt.empty())
    return {.Reason = LateDoubt, .IsOwedToEdit = true};
  if (std::string Folded = Fusion.changedApproximation(); !Folded.empty())
    return {.Found = Verdict::Differs, .Reason = std::move(Folded)};

  ResultsCheck Result;
  Result.Reason = describeGap(IndicesInUse, Result.OnlyFusionIsUnknown);
  Result.IsOwedToEdit =
      !Result.Reason.empty() && all_of(Counted[Before].gaps(IndicesInUse),
                                       std::mem_fn(&Gap::IsOwedToEdit));
  if (!Result.Reason.empty() && !Obstacle.empty())
    Result.Reason = Obstacle;
  if (!Result.Reason.empty() && !Result.OnlyFusionIsUnknown)
    return Result;

  if (Compares == Strictness::WithinTolerance)
    return {.Found = Verdict::Rounding};

  // The history of a float is lost where it becomes a subscript or a
  // coordinate.
  for (const Side Of : BothSides)
    for (const auto &[Limit, At] : LimitsSeen[Of])
      if (!LimitsSeen[1 - Of].contains(Limit))
        return {.Reason = formatv("only the {0} kernel has the limit{1}",
                                  Of == Before ? "original" : "edited",
                                  atPlaceOf(Runs.ptx(Of), At)),
                .IsOwedToEdit = true};

  // Only the machine code shows whether ptxas has folded an approximation.
  const std::string &NoMachineCode = Fusion.whyNoMachineCode();
  if (!FusionDoubt.empty() ||
      (!NoMachineCode.empty() && Fusion.meetsFoldableApproximation()))
    return {.Reason = FusionDoubt.empty() ? NoMachineCode : FusionDoubt};
  if (const auto Lines = Fusion.fusedOtherwise())
    return {.Found = Verdict::Contraction,
            .FirstDifference = Fusion.FirstRoundedOtherwise,
            .FusedOtherwise = {Lines->begin(), Lines->end()}};
  if (!NoMachineCode.empty() && Fusion.IsOpen) {
    Result.Reason = NoMachineCode;
    Result.OnlyFusionIsUnknown = true;
  }
  if (!Result.Reason.empty())
    return Result;
  return {.Found = Verdict::Same,
          .By = Compares == Strictness::OnlyFusion
                    ? ResultsCheck::Evidence::EqualPtx
                    : ResultsCheck::Evidence::Interpreter};
}

} // namespace regtrim::emu
