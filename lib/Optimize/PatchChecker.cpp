// Checks a patch against the files on disk, and applies the user's allowances.
#include "regtrim/Optimize/PatchChecker.h"

using namespace llvm;

namespace regtrim {

using Results = ResultsCheck::Verdict;

std::vector<ResultsCheck>
PatchChecker::check(const Sources &Edited, const Outcome &Built,
                    const std::set<FunctionId> &Rounded) {
  const Sources AsOnDisk;
  std::vector<KernelPair> Pairs;
  for (const auto [Number, Each] : enumerate(Files.Instances))
    Pairs.push_back(
        {.Before = {Files, Number, AsOnDisk, Files.Baseline.Kernels[Number]},
         .After = {Files, Number, Edited, Built.Kernels[Number]},
         .WithinTolerance = Rounded.contains(Each.Kernel),
         .Recorded =
             Recorded ? Recorded->launchesOf(Number) : ArrayRef<Capture>()});
  std::vector<ResultsCheck> Found = Checker.check(Pairs);
  for (const auto [Number, Each] : enumerate(Found))
    if (Recorded && Files.Instances[Number].RecordedShare)
      addReplay(Pairs[Number].After, Each);
  return Found;
}

void PatchChecker::addReplay(const KernelBuild &Build, ResultsCheck &Check) {
  const bool MayContract = Fix.AllowsContraction &&
                           Check.Found != Results::Differs &&
                           Check.By != ResultsCheck::Evidence::EqualCode;
  if (Check.Found != Results::Undecided && !MayContract)
    return;
  OutputCheck Ran = Recorded->judge(Build.Number, Build.Built, {}).Output;
  if (Ran.isSame())
    return settleByReplay(Ran, Check);
  // The search has let other bits pass, on the condition that is checked here.
  if (!MayContract || Ran.Is != OutputCheck::Kind::Differs)
    return;
  Ran.MatchesUnfused = Recorded->matchesUnfused(Build.Number, Build);
  if (Check.Found != Results::Contraction || !Ran.mayDifferByFusing())
    settleByReplay(Ran, Check = {});
}

ExecutedWork PatchChecker::count(const Sources &Base, const Outcome &Was,
                                 const Sources &Edited, const Outcome &Built) {
  std::vector<KernelPair> Pairs;
  for (const auto [Number, Before, After] :
       enumerate(Was.Kernels, Built.Kernels))
    Pairs.push_back(
        {.Before = {Files, Number, Base, Before},
         .After = {Files, Number, Edited, After},
         .WithinTolerance = Fix.Allowed.contains(Safety::Rounding)});
  return Checker.count(Pairs);
}

bool PatchChecker::accepts(const ResultsCheck &Check) const {
  // A tolerance for the replay says that last bits do not matter.
  const Tolerance Allowed = Files.Common.Replay.Allowed;
  const bool AllowsContraction =
      Fix.AllowsContraction || Fix.Allowed.contains(Safety::Rounding) ||
      (Recorded && (Allowed.Relative > 0 || Allowed.Absolute > 0));
  if (Check.Found == Results::Contraction)
    return AllowsContraction;
  if (Check.Found == Results::Undecided)
    return Fix.AllowsUnchecked ||
           (AllowsContraction && Check.OnlyFusionIsUnknown);
  return Check.Found != Results::Differs;
}

} // namespace regtrim
