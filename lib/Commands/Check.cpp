// `check` measures the work tree, and judges it by a baseline or a revision.
#include "CheckTerms.h"
#include "Shards.h"
#include "SuggestedFixes.h"
#include "regtrim/Git/Git.h"
#include "regtrim/Measure/OtherVersion.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

static std::string chooseBaseline(const CheckOptions &Check,
                                  const CodeBase &Base) {
  const Config &Settings = Base.Plan.Settings;
  std::string File =
      Check.BaselineFile.empty() ? Settings.Check.Baseline : Check.BaselineFile;
  if (File.empty())
    File = resolveIn(Settings.File.empty()
                         ? projectRoot(realPath("."), Base.Plan.someSource())
                         : sys::path::parent_path(Settings.File).str(),
                     BaselineFileName);
  const std::filesystem::path Whole = absolutePath(File);
  return weakly_canonical(Whole.parent_path()) / Whole.filename();
}

static Expected<CheckResult> checkRevision(const MeasuredVersion &Now,
                                           GatePolicy &Wanted,
                                           const CheckTerms &Terms,
                                           const std::string &Revision) {
  auto Old = measureRevision(*Now.Base, Revision, measureOriginal);
  if (!Old)
    return Old.takeError();
  if (Now.Result.Errors.empty())
    if (Error Failed = refuseUnmatched(
            *Now.Base, set_intersection(Now.Base->UnmatchedPatterns,
                                        Old->Kernels.Base->UnmatchedPatterns)))
      return Failed;
  Wanted.Earlier = baselineOf(Old->Kernels.Result);
  // Both sides are the same part of the project, so only a path tells which.
  Wanted.Run = {.KernelPatterns = Now.Base->Common.KernelPatterns,
                .OmitsFiles = !Now.Base->Plan.isNamed(Terms.SettingsFile)};
  auto Result = judgeOrUpdate(Now.Result, Wanted, Terms);
  if (!Result)
    return Result;
  GateReport &Gate = Result->Gate;
  Gate.Reference = Revision;
  Gate.Measured.addWarnings(Old->Kernels.Result.Warnings);
  reportExtras(*Old, /*HasNewKernels=*/is_contained(Gate.Earlier, std::nullopt),
               Gate.Measured);
  return Result;
}

static Expected<CheckResult>
checkBaseline(MeasuredVersion &Now, GatePolicy &Wanted, CheckTerms &Terms) {
  for (const std::string &Output : Now.Base->Common.Outputs)
    if (wouldReplace(Output, Terms.BaselineFile))
      return make_error<RefusedOutput>(Output, "which is the baseline");
  if (Terms.Updates)
    if (Error Failed = checkIsNoInput(*Now.Base, Terms.BaselineFile))
      return Failed;
  Wanted.File = Terms.BaselineFile;
  if (Error Failed =
          readBaseline(Terms, Now.Result.Warnings).moveInto(Wanted.Earlier))
    return Failed;
  Wanted.Run = Terms.Run = scopeOf(*Now.Base, Wanted.Earlier);
  if (!Now.Base->Common.Part)
    return judgeOrUpdate(Now.Result, Wanted, Terms);
  // A kernel may have moved to another shard's file.
  attachShardData(Now.Result, *Now.Base);
  return CheckResult{.Gate = {Now.Result}, .Terms = encodeTerms(Terms)};
}

Expected<CheckResult> checkKernels(ArrayRef<std::string> Paths,
                                   const Options &Common,
                                   const CheckOptions &Check) {
  return catching([&]() -> Expected<CheckResult> {
    auto Now = measureWorkTree(
        {.Paths = Paths, .HasOtherVersion = !Check.Revision.empty()}, Common,
        measureOriginal);
    if (!Now)
      return Now.takeError();
    const CodeBase &Base = *Now->Base;
    GatePolicy Wanted = {.Settings = Base.Plan.Settings,
                         .Budget = Check.Budget};
    CheckTerms Terms = {.BaselineFile = chooseBaseline(Check, Base),
                        .SettingsFile = Wanted.Settings.File,
                        .Source = Base.Plan.someSource(),
                        .Budget = Check.Budget,
                        .Updates = Check.Updates};
    auto Result = Check.Revision.empty()
                      ? checkBaseline(*Now, Wanted, Terms)
                      : checkRevision(*Now, Wanted, Terms, Check.Revision);
    if (Result && (Check.Suggests || Check.ReportsFixable) &&
        Result->Gate.Measured.Errors.empty() && !Now->Result.Kernels.empty())
      suggestForGate(Result->Gate, Base, Wanted, Check);
    return Result;
  });
}

} // namespace regtrim
