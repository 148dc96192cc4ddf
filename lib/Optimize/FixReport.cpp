// Says what was done to each kernel, or why nothing was.
#include "regtrim/Optimize/FixReport.h"

#include "Obstacles.h"
#include "regtrim/Core/FigureText.h"
#include "regtrim/Passes/Passes.h"

using namespace llvm;

namespace regtrim {

Safety classOf(const AppliedStep &Done) {
  for (const Pass &Each : allPasses())
    if (Each.Name == Done.Id.Pass)
      return std::max(Each.Class, Done.Class);
  return Done.Class;
}

static bool isWorthShowing(const RejectedPatch &Patch, const Figures &Final,
                           const FinishedFix &Run, size_t Number) {
  const Aim Wanted = Run.Fix.Wanted.of(Run.Files.Instances[Number]);
  return Run.Target.Timed ||
         Patch.Results.Found == ResultsCheck::Verdict::Differs ||
         compare(Final, Patch.Result, Wanted.MaxSpill) == Verdict::Better ||
         (Wanted.isMetBy(Patch.Result) && !Wanted.isMetBy(Final));
}

static KernelReport describe(const FinishedFix &Run, size_t Number) {
  const auto &[Files, Fix, Target, Measured, Log, Results] = Run;

  const FunctionId &Id = Files.Instances[Number].Kernel;
  KernelReport Entry = Files.describe(Number);
  Entry.After = Measured.Kernels[Number];
  Entry.Results = Results[Number];
  if (const auto Found = Log.Rejected.find(Number);
      Found != Log.Rejected.end() &&
      isWorthShowing(Found->second, *Entry.After, Run, Number))
    Entry.Rejected = Found->second;
  const auto Alone = Log.CompilerOnly.find(Id);
  Entry.CapOnly = Alone == Log.CompilerOnly.end()
                      ? CompilerOnly{"", Files.Baseline.Kernels[Number]}
                      : CompilerOnly{Alone->second.Summary,
                                     Alone->second.Result.Kernels[Number]};
  std::set<std::string> Replacing;
  for (const AppliedStep &Each : Log.Steps) {
    const auto Summary = Each.Summaries.find(Id);
    if (Summary == Each.Summaries.end())
      continue;
    std::optional<Figures> Without;
    if (Each.Without)
      Without = Each.Without->Kernels[Number];
    // Only the last tuning of a cap or a split is in the patch, so the figures
    // without it are those from before the first.
    if (Each.Replaces)
      Replacing.insert(Each.Id.Pass);
    if (Replacing.contains(Each.Id.Pass)) {
      const auto IsReplaced = [&](const EditEffect &Old) {
        return Old.Id.Pass == Each.Id.Pass;
      };
      if (const auto First = find_if(Entry.Edits, IsReplaced);
          First != Entry.Edits.end())
        Without = First->Without;
      erase_if(Entry.Edits, IsReplaced);
    }
    Entry.Edits.push_back(
        {Each.Id, Summary->second, Without, Each.With.Kernels[Number]});
  }
  if (const Aim Wanted = Fix.Wanted.of(Files.Instances[Number]);
      Wanted.hasBudget())
    Entry.BudgetMet = Wanted.isMetBy(*Entry.After);
  addAlternatives(Run, Number, Entry);
  if (const auto Note = Log.Notes.find(Id); Note != Log.Notes.end())
    Entry.Note = Note->second;
  else if (Entry.Edits.empty())
    addObstacle(Run, Number, Entry);
  else if (missesCap(Run, Number))
    Entry.Note = formatv("--allow assumptions admits a better cap, which {0}",
                         riskOfCap(Run, Number));
  if (!Entry.After->Used.spillBytes() || !Entry.Edits.empty())
    Entry.SpillCause.clear();
  if (!Run.Target.Timed)
    Entry.SmallGrid = describeSmallGrid(Files.Instances[Number].Launch,
                                        *Entry.Before, *Entry.After);
  return Entry;
}

Expected<Report> reportFix(const FinishedFix &Run, const Sources &Edited,
                           Replays *Recorded) {
  const auto &[Files, Fix, Target, Measured, Log, Results] = Run;

  Report Result = Files.newReport();
  for (const auto &[File, Text] : Edited)
    Result.Changes.push_back({File, Files.Texts.at(File), Text});
  if (Log.RanOutOfTime)
    Result.Warnings.emplace_back(
        "the time limit ended the search: a longer one may find a better or a "
        "smaller patch, or a better cap");
  append_range(Result.Warnings, Log.Warnings);
  Result.Withheld = Log.Withheld;
  Result.CandidatesJudged = Log.CandidatesJudged;
  Result.Refusals = {Log.Refusals.begin(), Log.Refusals.end()};
  for (const Pass &Each : allPasses())
    if (any_of(Log.Steps, [&](const AppliedStep &Done) {
          return Done.Id.Pass == Each.Name;
        }))
      Result.Classes.insert(Each.Class);
  for (const AppliedStep &Done : Log.Steps)
    if (Done.Class != Safety::Safe)
      Result.Classes.insert(Done.Class);
  Result.MayContract =
      any_of(Results,
             [](const ResultsCheck &Each) {
               return Each.Found != ResultsCheck::Verdict::Same;
             }) &&
      any_of(Files.Units, std::mem_fn(&Unit::Contracts));
  for (const size_t Number : Files.selectedInstances()) {
    Result.Kernels.push_back(describe(Run, Number));
    if (missesCap(Run, Number) &&
        !is_contained(Result.Withheld[Safety::Assumptions], "bounds"))
      Result.Withheld[Safety::Assumptions].emplace_back("bounds");
  }
  if (Recorded)
    if (Error Failed = replayFix(Run, Edited, *Recorded, Result))
      return Failed;
  return Result;
}

} // namespace regtrim
