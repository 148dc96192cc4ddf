// Turns the verdicts of `verify` into findings.
#include "Findings.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static std::string describe(const Figures &Built) {
  return describeBriefly(keyFiguresOf(Built));
}

static std::string describeChange(const KernelReport &Kernel) {
  std::string Text =
      describe(*Kernel.Before) + " -> " + describe(*Kernel.After);
  if (Kernel.After->SetsRegisterCount &&
      Kernel.After->Used.Registers < Kernel.Before->Used.Registers)
    Text += "; with fewer registers its setmaxnreg may wait for ever";
  for (const CompilerMessage &Each :
       newMessages(Kernel.Before->Used.Messages, Kernel.After->Used.Messages))
    Text += "; new " + Each.inFull();
  if (!Kernel.Replay || !Kernel.Replay->After)
    return Text;
  const RunResult &Ran = *Kernel.Replay->After;
  Text += formatv("; replayed output: {0}", nameOf(Ran.Output.Is));
  if (Ran.Time)
    Text += formatv(", speed-up {0:F2}", Ran.Time->Speedup);
  return Text;
}

static std::optional<Violation> verdictAsFinding(const KernelReport &Kernel) {
  switch (Kernel.verdict()) {
  case Verdict::Worse:
    return {{Rule::Worse, "worse: " + describeChange(Kernel)}};
  case Verdict::Better:
    return {{Rule::Improved, "better: " + describeChange(Kernel)}};
  case Verdict::Added:
    return {{Rule::Added, "new kernel with " + describe(*Kernel.After)}};
  case Verdict::Removed:
    return {{Rule::Removed, "removed; it had " + describe(*Kernel.Before)}};
  default:
    return std::nullopt;
  }
}

static void judgeResults(size_t Number, bool IsRequired, GateReport &Gate) {
  const KernelReport &Kernel = Gate.Measured.Kernels[Number];
  // A kernel that was renamed beyond recognition may compute anything.
  const bool IsGone = Kernel.Before && !Kernel.After;
  if (Kernel.Results ? Kernel.Results->Found == ResultsCheck::Verdict::Same
                     : !IsGone || !IsRequired)
    return;
  const bool IsUndecided =
      IsGone || Kernel.Results->Found == ResultsCheck::Verdict::Undecided;
  Finding &Added = Gate.Findings.emplace_back(findingAbout(
      Gate.Measured, Number, IsUndecided ? Rule::Undecided : Rule::Results,
      "results: " + (IsGone ? "undecided: the new version has no such kernel"
                            : describe(*Kernel.Results))));
  if (!IsRequired)
    Added.Level = IsUndecided ? Severity::Note : Severity::Warning;
}

/// A new one is told as the reason that the kernel is worse.
static void noteMessages(size_t Number, GateReport &Gate) {
  const KernelReport &Kernel = Gate.Measured.Kernels[Number];
  if (!Kernel.After)
    return;
  for (const CompilerMessage &Each : Kernel.After->Used.Messages)
    if (!Kernel.Before ||
        newMessages(Kernel.Before->Used.Messages, {Each}).empty())
      Gate.Findings.push_back(findingAbout(Gate.Measured, Number,
                                           Rule::KnownWarning, Each.inFull()));
}

GateReport evaluateEdit(Report Compared, EditDemands Wanted) {
  GateReport Gate = {std::move(Compared)};
  const std::vector<KernelReport> &Kernels = Gate.Measured.Kernels;
  for (const auto [Number, Kernel] : enumerate(Kernels)) {
    Gate.Earlier.push_back(Kernel.Before
                               ? std::optional(recordOf(Kernel, *Kernel.Before))
                               : std::nullopt);
    if (auto Said = verdictAsFinding(Kernel))
      Gate.Findings.push_back(findingAbout(Gate.Measured, Number, Said->Broken,
                                           std::move(Said->Message)));
    judgeResults(Number, Wanted.RequiresSameResults, Gate);
    noteMessages(Number, Gate);
    if (Kernel.After)
      for (const std::string &Failure : Kernel.After->FailedLaunches)
        Gate.Findings.push_back(
            findingAbout(Gate.Measured, Number, Rule::Launch, Failure));
  }
  if (Wanted.RequiresGain && none_of(Kernels, [](const KernelReport &Each) {
        return Each.verdict() == Verdict::Better;
      }))
    Gate.Findings.push_back(
        {.Broken = Rule::NoGain,
         .Level = Severity::Error,
         .Where = {Kernels.empty() ? "" : Kernels.front().Where.File},
         .Message = "no kernel is better, and --require-gain asks for one"});
  finishFindings(Gate);
  return Gate;
}

} // namespace regtrim
