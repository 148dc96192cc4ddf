#include "regtrim/Measure/Combine.h"
#include "regtrim/Optimize/FixInGroups.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Optimize/TrialRuns.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Patch/TrialEdits.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

/// The steps that the user named, in table order.
Expected<std::vector<Step>> choosePasses(const FixOptions &Fix, bool Timed) {
  const auto Names =
      to_vector(map_range(allPasses(), std::mem_fn(&Pass::Name)));
  std::map<StringRef, StringRef> Named;
  for (const StringRef Each : Fix.Passes) {
    const auto [Name, Variant] = Each.split('=');
    const Pass *Known = find_if(
        allPasses(), [&](const Pass &Entry) { return Entry.Name == Name; });
    if (Known == allPasses().end())
      return failure("unknown pass '{0}': the passes are {1}", Name,
                     join(Names, ", "));
    if (!Fix.Allowed.contains(Known->Class))
      return failure("the pass '{0}' needs --allow {1}", Name,
                     nameOf(Known->Class));
    if (!Variant.empty() && !Fix.Force)
      return failure("'{0}' names a variant, which needs --force", Each);
    if (!Variant.empty() && !is_contained(split(Known->Variants, ' '), Variant))
      return failure("unknown variant '{0}': {1} has {2}", Variant, Name,
                     join(split(Known->Variants, ' '), ", "));
    Named[Name] = Variant;
  }
  std::vector<Step> Steps;
  for (const Pass &Each : allPasses())
    if (Fix.Passes.empty() ? Fix.Allowed.contains(Each.Class) &&
                                 (!Each.NeedsTiming || (Timed && !Fix.Force))
                           : Named.contains(Each.Name))
      Steps.push_back({Each.Name.str(), Named[Each.Name].str()});
  return Steps;
}

Expected<Report> patch(Project &Files, const FixOptions &Fix,
                       std::vector<Step> Passes, Replays *Recorded) {
  Fixer Work(Files, Fix, std::move(Passes), Recorded);
  if (Fix.Force)
    Work.force();
  else
    Work.search();
  // A search that lost variants to a full disk has not shown what is best.
  for (const std::string &Each : Files.newReport().Warnings)
    if (isOutOfSpace(Each))
      return failure("{0}", Each);
  if (Error Failed = Work.confirm())
    return Failed;
  return Work.report();
}

/// The finalists are the patches that the search finds with all the passes,
/// with the annotations alone, and with the rewrites alone.
Expected<Report> patchByRunning(Project &Files, const FixOptions &Fix,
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
         zip(Result->Kernels, Reports.front().Kernels))
      Kernel.Note = Tried.Edits.empty()
                        ? Tried.Note
                        : "no patch passed the command without losing time";
  Result->Runs = std::move(*Runs);
  return Result;
}

Expected<Report> patchGroup(Project &Files, const FixOptions &Fix,
                            const std::vector<Step> &Passes) {
  if (Error Failed = BorrowedFiles::checkNoneLeft(Files.Texts))
    return Failed;
  if (!Fix.RunCommand.empty())
    return patchByRunning(Files, Fix, Passes);
  std::unique_ptr<Replays> Recorded;
  if (Files.Shelf)
    if (Error Failed = Replays::open(Files).moveInto(Recorded))
      return Failed;
  return patch(Files, Fix, Passes, Recorded.get());
}

/// Nothing is edited where Clang has failed, so the patch stays valid. But the
/// job is not done.
void reportFailedParses(const CodeBase &Base, Report &Result) {
  std::set<StringRef> Unparsed;
  for (const CodeBase::Member &Each : Base.Members)
    if (Each.IsAsked)
      Unparsed.insert(Each.Unparsed);
  for (std::string &Each : std::exchange(Result.Warnings, {})) {
    const bool IsFailedParse = Unparsed.contains(Each) ||
                               Each.starts_with("edits may have been missed");
    (IsFailedParse ? Result.Skipped : Result.Warnings)
        .push_back(std::move(Each));
  }
}

Expected<Report> fix(ArrayRef<std::string> Paths, const Options &Common,
                     const FixOptions &Given) {
  auto Passes = choosePasses(Given, !Common.Replay.Directory.empty());
  if (!Passes)
    return Passes.takeError();
  auto Loaded = CodeBase::load({Report::Command::Fix, Paths}, Common);
  if (!Loaded)
    return Loaded.takeError();
  CodeBase &Base = **Loaded;
  // Files that are named one by one stand or fall together.
  const bool MayGoOn = !Base.Plan.Database.empty() && !Given.MainFilesOnly;
  if (Error Failed = Base.check(/*Strict=*/!MayGoOn))
    return Failed;
  if (Given.MainFilesOnly)
    Base.freezeAllBut(Base.Plan.Places.front(),
                      "it is in a header, and -o writes one file");

  const Config &Settings = Base.Plan.Settings;
  FixOptions Fix = Given;
  if (Settings.OldestCuda && Fix.OldestCuda == FixOptions().OldestCuda)
    Fix.OldestCuda = *Settings.OldestCuda;
  if (Fix.Passes.empty() && !Settings.Passes.empty()) {
    // A project may list passes that only some runs allow.
    erase_if(*Passes, [&](const Step &Each) {
      return !is_contained(Settings.Passes, Each.Pass);
    });
    Fix.Passes = Settings.Passes;
  }
  auto Result = fixInGroups(Base, Fix, MayGoOn, [&](Project &Files) {
    return patchGroup(Files, Fix, *Passes);
  });
  if (!Result)
    return Result;
  reportFailedParses(Base, *Result);
  sealShard(*Result, Base, &Fix);
  return Result;
}

} // namespace

Expected<Report> fixKernels(ArrayRef<std::string> Paths, const Options &Common,
                            const FixOptions &Fix) {
  return catching([&] { return fix(Paths, Common, Fix); });
}

} // namespace regtrim
