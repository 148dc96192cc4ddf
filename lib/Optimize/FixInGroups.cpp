// Searches the groups side by side, and joins their reports.

#include "Target.h"
#include "TrialRuns.h"
#include "regtrim/Measure/Combine.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Patch/TrialEdits.h"
#include "regtrim/Project/Groups.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static std::vector<UnitGroup> chooseGroups(const CodeBase &Base,
                                           const FixOptions &Fix) {
  // There is one GPU, one recording, and one command that builds it all.
  if (Base.Common.replays() || !Fix.RunCommand.empty()) {
    UnitGroup All = {unitsToEdit(Base), 1};
    return All.Units.empty() ? std::vector<UnitGroup>()
                             : std::vector{std::move(All)};
  }
  const UnitSet Selected(Base, Base.Units.selected());
  const TargetFacts Target = describeTarget(Selected, Selected.Baseline, Fix);
  std::set<FunctionId> Searched;
  for (const Instance &Each : Selected.Instances)
    if (Each.Selected && !Each.Kernel.empty() &&
        (Fix.Force || !Target.Kernels.at(Each.Kernel).Caps.empty()))
      Searched.insert(Each.Kernel);
  std::vector<UnitGroup> Groups = independentGroups(Base, Searched);
  return Base.Common.Part ? shareOf(std::move(Groups), *Base.Common.Part)
                          : Groups;
}

static Expected<Report> patch(UnitSet &Files, const FixOptions &Fix,
                              std::vector<Step> Passes, Replays *Recorded) {
  Fixer Work(Files, Fix, std::move(Passes), Recorded);
  Work.run();
  return Work.finish();
}

/// The finalists are the patches that the search finds with all the passes,
/// with the annotations alone, and with the rewrites alone.
static Expected<Report> patchByRunning(UnitSet &Files, const FixOptions &Fix,
                                       const std::vector<Step> &Passes) {
  std::vector<Step> Annotations, Rewrites;
  for (const Step &Each : Passes)
    (Each.Pass == "bounds" ? Annotations : Rewrites).push_back(Each);
  std::vector<Finalist> Finalists;
  std::vector<Report> Reports;
  for (const std::vector<Step> &Subset : {Passes, Annotations, Rewrites}) {
    auto Next = patch(Files, Fix, Subset, nullptr);
    if (!Next || (Subset == Passes && Next->Changes.empty()))
      return Next;
    Finalist Entry;
    for (const FileChange &Each : Next->Changes)
      Entry.Edited[Each.File] = Each.After;
    SetVector<StringRef> Used;
    for (const KernelReport &Kernel : Next->Kernels)
      for (const EditEffect &Each : Kernel.Edits)
        Used.insert(Each.Id.Pass);
    Entry.Summary = join(Used, " + ");
    const bool MeetsLess = !Reports.empty() && Next->hasFinding();
    if (!Entry.Edited.empty() && !MeetsLess &&
        none_of(Finalists, [&](const Finalist &Each) {
          return Each.Edited == Entry.Edited;
        })) {
      Finalists.push_back(std::move(Entry));
      Reports.push_back(std::move(*Next));
    }
    if (Fix.Force)
      break;
  }

  auto Runs = runFinalists(Files, Finalists, Fix);
  if (!Runs)
    return Runs.takeError();
  Expected<Report> Result =
      Runs->Chosen ? Reports[*Runs->Chosen] : patch(Files, Fix, {}, nullptr);
  if (!Result)
    return Result;
  if (!Runs->Chosen)
    for (const auto [Kernel, Tried] :
         zip(Result->Kernels, Reports.front().Kernels)) {
      Kernel.Note = Tried.Edits.empty()
                        ? Tried.Note
                        : "no patch passed the command without losing time";
      Kernel.Advice = Tried.Advice;
      Kernel.NotTaken = Tried.NotTaken;
    }
  Result->Runs = std::move(*Runs);
  return Result;
}

/// Nothing is edited where Clang has failed, so the patch stays valid. But the
/// job is not done, which is more than a warning.
static void markAsSkipped(const std::string &Warning, Report &Result) {
  if (std::erase(Result.Warnings, Warning))
    Result.Skipped.push_back(Warning);
}

static Expected<Report> patchGroup(UnitSet Files, const FixOptions &Fix,
                                   const std::vector<Step> &Passes) {
  if (Error Failed = Files.readTexts())
    return Failed;
  if (Error Failed = TrialEdits::checkNoneLeft(Files.Texts))
    return Failed;
  std::unique_ptr<Replays> Recorded;
  if (Files.Common.replays())
    if (Error Failed = Replays::open(Files).moveInto(Recorded))
      return Failed;
  auto Result = Fix.RunCommand.empty()
                    ? patch(Files, Fix, Passes, Recorded.get())
                    : patchByRunning(Files, Fix, Passes);
  for (const ToolFailure &Each : Files.failures())
    if (Result && Each.Is == ToolFailure::Kind::Parse)
      markAsSkipped(Each.Message, *Result);
  return Result;
}

Expected<Report> fixInGroups(const CodeBase &Base, const FixOptions &Fix,
                             const std::vector<Step> &Passes,
                             BrokenFiles Broken) {
  const std::vector<UnitGroup> Groups = chooseGroups(Base, Fix);
  size_t TotalWeight = 0;
  for (const UnitGroup &Each : Groups)
    TotalWeight += Each.Weight;
  Base.Tools->Status.beginStage(TotalWeight);
  std::vector<Report> Parts(Groups.size());
  std::vector<std::string> Problems(Groups.size());
  // The heaviest starts first, and gains the threads of those that end.
  forEachInParallel(Base.Common.Jobs, Groups.size(), [&](size_t Number) {
    auto Patch = [&] {
      return patchGroup({Base, Groups[Number].Units}, Fix, Passes);
    };
    Problems[Number] = toString(catching(Patch).moveInto(Parts[Number]));
    Base.Tools->Status.advance(Groups[Number].Weight);
  });

  Report Whole = newReport(Base);
  Whole.Skipped = Base.Units.errors();
  for (std::string &Problem : Problems) {
    if (Problem.empty())
      continue;
    if (Broken == BrokenFiles::Fail ||
        (Groups.size() == 1 && !Base.Common.Part))
      return failure("{0}", Problem);
    Whole.Skipped.push_back(std::move(Problem));
  }
  for (const ProjectUnit &Each : Base.Units)
    if (Each.IsRequested)
      markAsSkipped(Each.WhyUnparsed, Whole);
  return combine(std::move(Whole), std::move(Parts));
}

} // namespace regtrim
