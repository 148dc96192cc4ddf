#include "CheckTerms.h"
#include "regtrim/Measure/Combine.h"
#include "regtrim/Measure/OtherVersion.h"
#include "regtrim/Support/DurableFile.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Paths.h"
#include "regtrim/Support/RefusedOutput.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

/// Where the paths in the baseline start.
static std::string baselineRoot(const CheckTerms &Terms) {
  return projectRoot(sys::path::parent_path(Terms.BaselineFile), Terms.Source);
}

Expected<Baseline> readBaseline(const CheckTerms &Terms,
                                std::vector<std::string> &Warnings) {
  const std::string Name = displayPath(Terms.BaselineFile);
  if (!sys::fs::exists(Terms.BaselineFile)) {
    if (Terms.Updates)
      return Baseline();
    return failure("there is no baseline '{0}': write one with "
                   "--update-baseline, or compare with a revision by --base",
                   Name);
  }
  if (Terms.Updates && !sys::fs::is_regular_file(Terms.BaselineFile))
    return failure("cannot update '{0}', which is no regular file", Name);
  auto Text = readFile(Terms.BaselineFile);
  if (!Text)
    return Text.takeError();
  auto Stored = parseBaseline(*Text, Name, baselineRoot(Terms));
  if (Stored || !Terms.Updates || !isDamagedBaseline(*Text))
    return Stored;
  consumeError(Stored.takeError());
  if (!Text->empty())
    Warnings.push_back(formatv(
        "'{0}' was damaged, and now holds only the kernels of this run", Name));
  return Baseline();
}

Expected<CheckResult> conclude(Report Measured, const GatePolicy &Wanted,
                               const CheckTerms &Terms) {
  CheckResult Result;
  if (!Terms.Updates) {
    Result.Gate = evaluateGate(std::move(Measured), Wanted);
  } else if (!Measured.Errors.empty()) {
    return failure("{0}\nThe baseline is left as it was.",
                   join(Measured.Errors, "\n"));
  } else {
    auto Next = updatedBaseline(Measured, Wanted);
    if (!Next)
      return Next.takeError();
    if (Error Failed = saveFile(Terms.BaselineFile,
                                printBaseline(*Next, baselineRoot(Terms))))
      return Failed;
    Result = {{std::move(Measured)}, Terms.BaselineFile, Next->Kernels.size()};
  }
  Result.Gate.Reference = displayPath(Terms.BaselineFile);
  Result.Gate.Root = projectRoot(realPath("."), Terms.Source);
  return Result;
}

static std::string chooseBaseline(const CheckOptions &Check,
                                  const CodeBase &Base) {
  const Config &Settings = Base.Plan.Settings;
  std::string File =
      Check.BaselineFile.empty() ? Settings.Check.Baseline : Check.BaselineFile;
  if (File.empty())
    File = resolveIn(Settings.File.empty()
                         ? projectRoot(realPath("."), someSourceOf(Base))
                         : sys::path::parent_path(Settings.File).str(),
                     BaselineFileName);
  const std::filesystem::path Whole = absolutePath(File);
  return weakly_canonical(Whole.parent_path()) / Whole.filename();
}

static std::string asGlob(StringRef Name) {
  std::string Glob;
  for (const char Each : Name)
    Glob += StringRef("*?[{\\").contains(Each) ? std::string{'\\', Each}
                                               : std::string{Each};
  return Glob;
}

static void suggest(GateReport &Gate, const CodeBase &Base,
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
        Gate.Patch.empty() ? "no safe patch was found that ends a regression"
                           : "the suggested patch ends only some regressions");
}

static Expected<CheckResult> checkRevision(const Measured &Now,
                                           GatePolicy &Wanted,
                                           const CheckTerms &Terms,
                                           const std::string &Revision) {
  auto Old = measureRevision(*Now.Base, Revision);
  if (!Old)
    return Old.takeError();
  if (Now.Result.Errors.empty())
    if (Error Failed = refuseUnmatched(
            set_intersection(Now.Base->unmatchedPatterns(),
                             Old->Kernels.Base->unmatchedPatterns())))
      return Failed;
  Wanted.Earlier = baselineOf(Old->Kernels.Result);
  // Both sides are the same part of the project, so only a path tells which.
  const std::vector<std::string> &Places = Now.Base->Plan.Places;
  Wanted.Run = {.KernelPatterns = Now.Base->Common.KernelPatterns,
                .OmitsFiles =
                    !Places.empty() && none_of(Places, [&](StringRef Place) {
                      return isWithin(Terms.SettingsFile, Place);
                    })};
  auto Result = conclude(Now.Result, Wanted, Terms);
  if (!Result)
    return Result;
  GateReport &Gate = Result->Gate;
  Gate.Reference = Revision;
  Gate.Measured.addWarnings(Old->Kernels.Result.Warnings);
  reportExtras(*Old, is_contained(Gate.Earlier, std::nullopt), Gate.Measured);
  return Result;
}

static Expected<CheckResult> checkBaseline(Measured &Now, GatePolicy &Wanted,
                                           CheckTerms &Terms) {
  for (const std::string &Output : Now.Base->Common.Outputs)
    if (wouldReplace(Output, Terms.BaselineFile))
      return make_error<RefusedOutput>(Output, "which is the baseline");
  if (Terms.Updates)
    if (Error Failed = Now.Base->checkIsNoInput(Terms.BaselineFile))
      return Failed;
  Wanted.File = Terms.BaselineFile;
  if (Error Failed =
          readBaseline(Terms, Now.Result.Warnings).moveInto(Wanted.Earlier))
    return Failed;
  Wanted.Run = Terms.Run = scopeOf(*Now.Base, Wanted.Earlier);
  if (!Now.Base->Common.Part)
    return conclude(Now.Result, Wanted, Terms);
  // A kernel may have moved to another shard's file.
  sealShard(Now.Result, *Now.Base, nullptr);
  return CheckResult{.Gate = {Now.Result}, .Terms = encodeTerms(Terms)};
}

Expected<CheckResult> checkKernels(ArrayRef<std::string> Paths,
                                   const Options &Common,
                                   const CheckOptions &Check) {
  return catching([&]() -> Expected<CheckResult> {
    auto Now = measureWorkTree(Paths, Common, /*IsOriginal=*/true,
                               /*HasOtherVersion=*/!Check.Revision.empty());
    if (!Now)
      return Now.takeError();
    const CodeBase &Base = *Now->Base;
    GatePolicy Wanted = {.Settings = Base.Plan.Settings,
                         .Budget = Check.Budget};
    CheckTerms Terms = {.BaselineFile = chooseBaseline(Check, Base),
                        .SettingsFile = Wanted.Settings.File,
                        .Source = someSourceOf(Base),
                        .Budget = Check.Budget,
                        .Updates = Check.Updates};
    auto Result = Check.Revision.empty()
                      ? checkBaseline(*Now, Wanted, Terms)
                      : checkRevision(*Now, Wanted, Terms, Check.Revision);
    if (Result && (Check.Suggests || Check.ReportsFixable) &&
        Result->Gate.Measured.Errors.empty() && !Now->Result.Kernels.empty())
      suggest(Result->Gate, Base, Wanted, Check);
    return Result;
  });
}

} // namespace regtrim
