// Adds the result of a search to an explanation or to a gate's findings.
#include "SuggestedFixes.h"

#include "regtrim/Support/Process.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

static std::optional<OccupancyStep> nextStepOf(const KernelReport &Kernel) {
  const std::optional<Occupancy> &Resident = Kernel.Before->Resident;
  return Resident ? Resident->nextStep() : std::nullopt;
}

static SuggestedFix suggestedFixOf(const KernelExplanation &Kernel,
                                   const KernelReport &Fixed,
                                   ArrayRef<Refusal> Refusals) {
  SuggestedFix Suggested = {.Fixed = Fixed};
  Suggested.Fixed.BudgetMet.reset();
  if (Fixed.Edits.empty())
    Suggested.Fixed.After.reset();
  const auto Next = nextStepOf(Kernel.Kernel);
  Suggested.ReachesNextStep = Next && Fixed.After->warps() >= Next->Warps;
  copy_if(Refusals, std::back_inserter(Suggested.Refusals),
          [&](const Refusal &Each) {
            return any_of(Kernel.Spans, [&](const SourceSpan &Span) {
              return Span.holds(Each.Where);
            });
          });
  return Suggested;
}

void suggestForExplanation(ArrayRef<std::string> Paths, const Options &Common,
                           const FixOptions &Fix, Explanation &Result) {
  Report &Summary = Result.Summary;
  // A replay can find time to gain where occupancy has none.
  if (Common.Replay.Directory.empty() &&
      none_of(Summary.Kernels, [](const KernelReport &Each) {
        return nextStepOf(Each) || Each.Before->Used.spillBytes();
      }))
    return;
  auto Fixed = fixKernels(Paths, Common, Fix);
  if (!Fixed) {
    const std::string Why = toString(Fixed.takeError());
    return (isOutOfSpace(Why) ? Summary.Errors : Summary.Warnings)
        .push_back("no search for edits: " + Why);
  }
  std::map<KernelReport::Key, const KernelReport *> ByKernel;
  for (const KernelReport &Each : Fixed->Kernels)
    ByKernel[Each.key()] = &Each;
  for (const auto [Each, Entry] : zip(Result.Kernels, Summary.Kernels))
    if (const KernelReport *Found = ByKernel[Each.Kernel.key()]) {
      Each.Suggested = suggestedFixOf(Each, *Found, Fixed->Refusals);
      if (Found->Replay)
        Each.Kernel.Replay = Entry.Replay = Found->Replay;
    }
  Summary.Changes = std::move(Fixed->Changes);
  Summary.Withheld = std::move(Fixed->Withheld);
  Summary.addWarnings(Fixed->Warnings);
  Summary.addWarnings(Fixed->Skipped);
}

static std::string asGlob(StringRef Name) {
  std::string Glob;
  for (const char Each : Name)
    Glob += StringRef("*?[{\\").contains(Each) ? std::string{'\\', Each}
                                               : std::string{Each};
  return Glob;
}

void suggestForGate(GateReport &Gate, const CodeBase &Base,
                    const GatePolicy &Wanted, const CheckOptions &Check) {
  Options Common = Base.Common;
  if (!Check.ReportsFixable) {
    Common.KernelPatterns.clear();
    for (const Finding &Each : Gate.Findings)
      if (Each.counts() && isRegression(Each.Broken))
        Common.KernelPatterns.push_back(asGlob(Each.Kernel));
    if (Common.KernelPatterns.empty())
      return;
  }
  FixOptions Fix;
  Fix.Wanted.MaxRegisters = Check.Budget.MaxRegisters;
  Fix.Wanted.MinBlocks = Check.Budget.MinBlocks;
  // The figures that a kernel has lost are as good as a budget.
  Fix.Wanted.TakesAnyCap = !Check.ReportsFixable;
  auto Fixed = fixKernels(Base.Asked.Paths, Common, Fix);

  // A search that broke off does not show that nothing is fixable.
  Report &Measured = Gate.Measured;
  auto Note = [&](const std::string &Why) {
    (Check.ReportsFixable || isOutOfSpace(Why) ? Measured.Errors
                                               : Measured.Warnings)
        .push_back("no patch: " + Why);
  };
  if (!Fixed)
    return Note(toString(Fixed.takeError()));
  for_each(concat<const std::string>(Fixed->Errors, Fixed->Skipped), Note);
  Measured.Refusals = Fixed->Refusals;
  if (Fixed->Errors.empty())
    attachPatch(Gate, *Fixed, Wanted, Check.ReportsFixable);
  if (Check.Suggests && any_of(Gate.Findings, [](const Finding &Each) {
        return Each.fails() && isRegression(Each.Broken) && Each.Remedy.empty();
      }))
    Measured.Warnings.emplace_back(
        Gate.Patch.empty()
            ? "no safe patch was found that undoes a regression"
            : "the suggested patch undoes only some regressions");
}

} // namespace regtrim
