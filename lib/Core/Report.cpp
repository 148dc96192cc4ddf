// The verdicts that follow from a report.
#include "regtrim/Core/Report.h"

#include "llvm/ADT/STLExtras.h"

namespace regtrim {

double ReplayReport::microsecondsAsWritten() const {
  assert(Obstacle.empty() && "only a replayed kernel has a time");
  // The time that was measured in turns with the patch's, if there is one.
  return (After && After->Time ? After->Time : Repeated.Time)
      ->OriginalMicroseconds;
}

Verdict KernelReport::verdict() const {
  if (!Before || !After)
    return Before ? Verdict::Removed : Verdict::Added;
  Verdict Compiled = compare(*Before, *After, MaxSpill);
  if (!Replay || After->FailedLaunches.size() > Before->FailedLaunches.size())
    return Compiled;
  if (Compiled == Verdict::Identical &&
      Before->Used.InitialData != After->Used.InitialData)
    Compiled = Verdict::Same;
  // What the GPU cannot tell is left to the check on the CPU.
  const auto OnCpu =
      Results ? Results->Found : ResultsCheck::Verdict::Undecided;
  if ((!Replay->After || !Replay->After->Output.isSame()) &&
      OnCpu == ResultsCheck::Verdict::Differs)
    return Verdict::Worse;
  if (!Replay->After)
    return Compiled == Verdict::Identical || Compiled == Verdict::Worse ||
                   OnCpu == ResultsCheck::Verdict::Same
               ? Compiled
               : Verdict::Undecided;
  const RunResult &Ran = *Replay->After;
  if (Ran.Output.isWrong())
    return Verdict::Worse;
  if (Compiled == Verdict::Identical)
    return Compiled;
  if (Ran.Time->isLoss())
    return Verdict::Worse;
  if (!Ran.Output.isSame() && OnCpu != ResultsCheck::Verdict::Same)
    return Verdict::Undecided;
  return Ran.Time->isGain() ? Verdict::Better : Verdict::Same;
}

bool Report::hasFinding() const {
  return llvm::any_of(Kernels, [&](const KernelReport &Kernel) {
    if (Kernel.After && !Kernel.After->FailedLaunches.empty())
      return true;
    return Kind == Command::Verify ? Kernel.verdict() == Verdict::Worse
                                   : Kernel.BudgetMet == false;
  });
}

void Report::addWarnings(llvm::ArrayRef<std::string> More) {
  for (const std::string &Each : More)
    if (!llvm::is_contained(Warnings, Each))
      Warnings.push_back(Each);
}

} // namespace regtrim
