// Holds measured kernels to a baseline, or writes them to it.
#include "Findings.h"
#include "Resemblance.h"
#include "regtrim/Gate/Matching.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

/// \p Old without the differences from \p Now that are no change of the kernel.
KernelRecord comparableWith(KernelRecord Old, const KernelReport &Now) {
  if (withoutLambdaNumbers(Old.Name) == withoutLambdaNumbers(Now.Name))
    Old.Name = Now.Name;
  // 0.1.0, which kept no bodies, left out the spills of callees that are
  // compiled apart. New ones would have made the stack grow.
  const Resources &Used = Now.Before->Used;
  if (Old.Identity.Body.empty() && Old.Used.StackBytes >= Used.stackBytes() &&
      Old.Used.SpillBytes == Used.SpillStores + Used.SpillLoads)
    Old.Used.SpillBytes = Used.spillBytes();
  return Old;
}

/// The measured kernels beside the earlier ones.
struct Pairing {
  Pairing(const Report &Measured, const GatePolicy &Wanted)
      : Now(baselineOf(Measured)),
        Unmatched(Wanted.Earlier.Kernels.size(), true) {
    const std::vector<KernelRecord> &Old = Wanted.Earlier.Kernels;
    const auto Matches = matchKernels(Old, Now.Kernels, Wanted.Run);
    for (const auto [Was, Kernel] : zip(Matches, Measured.Kernels)) {
      Earlier.push_back(Was ? std::optional(comparableWith(Old[*Was], Kernel))
                            : std::nullopt);
      if (Was)
        Unmatched[*Was] = false;
    }
    if (!Old.empty() && !set_is_subset(Now.Compilers, Wanted.Earlier.Compilers))
      ToolkitChange = formatv("the toolkit changed from {0} to {1}",
                              join(Wanted.Earlier.Compilers, ", "),
                              join(Now.Compilers, ", "));
  }

  Baseline Now;
  std::vector<std::optional<KernelRecord>> Earlier;
  std::vector<bool> Unmatched; ///< By earlier kernel.
  std::string ToolkitChange;   ///< Empty if there is none.
};

std::string describeRemoval(const KernelRecord &Old) {
  // Another lambda may have its name by now.
  const bool NeedsLabel = runsLambda(Old) && !Old.Identity.Label.empty();
  return (NeedsLabel ? "the lambda '" + Old.Identity.Label + "' was " : "") +
         "removed; it had " + describeBriefly(Old.Used);
}

void judgeMessages(size_t Number, const GatePolicy &Wanted, GateReport &Gate) {
  const std::optional<KernelRecord> &Old = Gate.Earlier[Number];
  // 0.1.0, which kept no bodies, kept no messages either.
  const bool MayHaveAny = Old && Old->Identity.Body.empty() &&
                          Old->Messages.empty() && !Wanted.File.empty();
  for (const CompilerMessage &Each :
       Gate.Measured.Kernels[Number].Before->Used.Messages) {
    const bool IsKnown =
        MayHaveAny || (Old && is_contained(Old->Messages, Each.Kind));
    Gate.Findings.push_back(findingAbout(
        Gate.Measured, Number,
        IsKnown ? Rule::KnownWarning : Rule::CompilerWarning, Each.inFull()));
  }
}

/// On an architecture that the baseline lacks, every kernel would pass as new.
void refuseNewArchitectures(Report &Measured, const GatePolicy &Wanted) {
  std::set<StringRef> Known, Missing;
  for (const KernelRecord &Each : Wanted.Earlier.Kernels)
    Known.insert(Each.Arch);
  for (const KernelReport &Each : Measured.Kernels)
    if (!Known.contains(Each.Arch))
      Missing.insert(Each.Arch);
  if (!Missing.empty())
    Measured.Errors.push_back(
        formatv("the baseline has figures for {0}, and none for {1}: give "
                "--arch, or add them with --update-baseline",
                join(Known, ", "), join(Missing, ", ")));
}

/// A budget whose kernel was renamed would hold nothing, unnoticed.
void warnOfUnusedBudgets(Report &Measured, const Config &Settings) {
  for (const Config::KernelRule &Each : Settings.Kernels) {
    const Config Alone = {.Kernels = {Each}};
    if ((Each.Settings.MaxRegisters || Each.Settings.MinBlocks) &&
        none_of(Measured.Kernels, [&](const KernelReport &Kernel) {
          return Alone.settingsFor(patternNames(Kernel)) == Each.Settings;
        }))
      Measured.Warnings.push_back(
          formatv("{0}:{1}: the budget for '{2}' matches no kernel",
                  displayPath(Settings.File), Each.Line, Each.Pattern));
  }
}

void applyWaivers(GateReport &Gate, const GatePolicy &Wanted) {
  const CheckSettings &Settings = Wanted.Settings.Check;
  std::set<const Waiver *> Used;
  for (Finding &Each : Gate.Findings)
    for (const Waiver *Covering : applySettings(Each, Gate.Measured, Settings))
      Used.insert(Covering);
  // Otherwise a waiver may be in use in the part that was left out.
  if (!Wanted.Run.isWhole(Wanted.Earlier) || !Gate.Measured.Errors.empty())
    return;
  warnOfUnusedBudgets(Gate.Measured, Wanted.Settings);
  for (const Waiver &Each : Settings.Waivers)
    // Only some runs look for what is fixable.
    if (!Used.contains(&Each) && !is_contained(Each.Rules, Rule::Fixable))
      Gate.Findings.push_back(
          {.Broken = Rule::UnusedWaiver,
           .Level = Settings.severityOf(Rule::UnusedWaiver),
           .Where = {Wanted.Settings.File, Each.Line},
           .Message = formatv("the waiver for '{0}' waives nothing: remove it",
                              Each.Pattern)});
}

} // namespace

GateReport evaluateGate(Report Measured, const GatePolicy &Wanted) {
  const Pairing Pairs(Measured, Wanted);
  if (!Wanted.File.empty())
    refuseNewArchitectures(Measured, Wanted);
  if (!Pairs.ToolkitChange.empty() && Wanted.Run.OnlyChanged)
    Measured.Errors.push_back(Pairs.ToolkitChange +
                              ", which bears on every file: leave out --since");
  GateReport Gate = {.Measured = std::move(Measured), .Earlier = Pairs.Earlier};

  for (const auto [Number, Kernel, Old] :
       enumerate(Gate.Measured.Kernels, Gate.Earlier))
    for (Violation &Each : applyRules(Kernel, *Kernel.Before, Old, Wanted)) {
      if (Old && !Pairs.ToolkitChange.empty() &&
          is_contained({Rule::Occupancy, Rule::Spills, Rule::Stack,
                        Rule::Growth, Rule::Improved},
                       Each.Broken))
        Each.Message += "; likely cause: " + Pairs.ToolkitChange;
      Gate.Findings.push_back(findingAbout(Gate.Measured, Number, Each.Broken,
                                           std::move(Each.Message)));
    }
  for (size_t Number = 0; Number < Gate.Earlier.size(); ++Number)
    judgeMessages(Number, Wanted, Gate);
  // A file that does not compile has not lost its kernels.
  if (Gate.Measured.Errors.empty())
    for (const auto [Number, Old] : enumerate(Wanted.Earlier.Kernels))
      if (Pairs.Unmatched[Number] && Wanted.Run.covers(Old))
        Gate.Findings.push_back({.Broken = Rule::Removed,
                                 .Where = {Old.File},
                                 .Kernel = Old.Name,
                                 .Arch = Old.Arch,
                                 .Message = describeRemoval(Old)});
  if (!Pairs.ToolkitChange.empty())
    Gate.Findings.push_back(
        {.Broken = Rule::Toolkit,
         .Where = {Wanted.File},
         .Message = Pairs.ToolkitChange +
                    ", which can move any figure: --base compares two "
                    "revisions under one toolkit, and --update-baseline "
                    "accepts the new figures"});
  applyWaivers(Gate, Wanted);
  finishFindings(Gate);
  return Gate;
}

Expected<Baseline> updatedBaseline(const Report &Measured,
                                   const GatePolicy &Wanted) {
  Pairing Pairs(Measured, Wanted);
  for (const auto [Number, Old] : enumerate(Wanted.Earlier.Kernels)) {
    if (!Pairs.Unmatched[Number] || Wanted.Run.covers(Old))
      continue;
    if (!Pairs.ToolkitChange.empty())
      return failure("{0}, and this run leaves out '{1}' [{2}]: update the "
                     "whole baseline in one run",
                     Pairs.ToolkitChange, Old.Name, Old.Arch);
    Pairs.Now.Kernels.push_back(Old);
    set_union(Pairs.Now.Compilers, Wanted.Earlier.Compilers);
  }
  if (Pairs.Now.Kernels.empty())
    return failure("there are no kernels to keep in a baseline");
  return std::move(Pairs.Now);
}

} // namespace regtrim
