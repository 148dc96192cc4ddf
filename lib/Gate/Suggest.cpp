// Attaches the patch of `fix` to the findings that it ends.
#include "Findings.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

void attachPatch(GateReport &Gate, const Report &Fixed,
                 const GatePolicy &Wanted, bool ReportsFixable) {
  std::map<KernelReport::Key, const KernelReport *> Results;
  for (const KernelReport &Each : Fixed.Kernels)
    if (Each.After && !Each.Edits.empty())
      Results[Each.key()] = &Each;

  for (const auto [Number, Kernel] : enumerate(Gate.Measured.Kernels)) {
    const auto Result = Results.find(Kernel.key());
    if (Result == Results.end())
      continue;
    const Figures &After = *Result->second->After;
    const std::string Remedy = describeBriefly(keyFiguresOf(After));
    const std::vector<Violation> Left =
        applyRules(Kernel, After, Gate.Earlier[Number], Wanted);
    auto Remains = [&](Rule Broken) {
      return any_of(
          Left, [&](const Violation &Each) { return Each.Broken == Broken; });
    };
    for (Finding &Each : Gate.Findings)
      if (Each.Number == Number && Each.counts() && isRegression(Each.Broken) &&
          !Remains(Each.Broken))
        Each.Remedy = Remedy;
    // One text serves every instantiation, and may help only some.
    if (!ReportsFixable ||
        (compare(*Kernel.Before, After, Kernel.MaxSpill) != Verdict::Better &&
         After.Used.Registers >= Kernel.Before->Used.Registers))
      continue;
    Finding Fixable =
        findingAbout(Gate.Measured, Number, Rule::Fixable,
                     "regtrim fix would improve on " +
                         describeBriefly(keyFiguresOf(*Kernel.Before)));
    for (const Waiver *Used :
         applySettings(Fixable, Gate.Measured, Wanted.Settings.Check))
      erase_if(Gate.Findings, [&](const Finding &Each) {
        return Each.Broken == Rule::UnusedWaiver &&
               Each.Where.Line == Used->Line;
      });
    if (Fixable.Waiver.empty() && Fixable.Level != Severity::Off)
      Fixable.Remedy = Remedy;
    Gate.Findings.push_back(std::move(Fixable));
  }
  finishFindings(Gate);
  if (any_of(Gate.Findings,
             [](const Finding &Each) { return !Each.Remedy.empty(); }))
    Gate.Patch = Fixed.Changes;
}

} // namespace regtrim
