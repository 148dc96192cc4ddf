// The commands that only measure: report and verify.
#include "regtrim/Measure/Version.h"

#include "regtrim/Measure/Combine.h"
#include "regtrim/Optimize/Fixer.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

namespace {

Error addReplays(Measured &Version) {
  const FixOptions NoBudget;
  Fixer Sweeper(*Version.Files, NoBudget, {}, Version.Recorded.get());
  const bool Sweeps = Version.Files->Common.Replay.Sweeps;
  if (Sweeps)
    Sweeper.sweep();
  auto Swept = Sweeper.report();
  if (!Swept)
    return Swept.takeError();
  Version.Result.addWarnings(Swept->Warnings);
  for (const auto [Kernel, Known] :
       zip(Version.Result.Kernels, Swept->Kernels)) {
    Kernel.Replay = Known.Replay;
    if (Sweeps && Known.Replay->Obstacle.empty())
      Kernel.CapOnly = Known.CapOnly;
  }
  return Error::success();
}

Expected<Measured> measureFiles(const Request &Asked, const Options &Common,
                                bool IsOriginal) {
  auto Base = CodeBase::load(Asked, Common);
  if (!Base)
    return Base.takeError();
  if (Error Failed =
          (*Base)->check(/*Strict=*/Asked.Kind != Report::Command::Report))
    return Failed;
  return measureLoaded(std::move(*Base), IsOriginal);
}

Expected<Report> verify(const std::string &OldFile, const std::string &NewFile,
                        const Options &Common) {
  for (const std::string &File : {OldFile, NewFile})
    if (sys::fs::is_directory(File))
      return failure("verify compares two files, and '{0}' is a directory",
                     File);
  Request Asked = {Report::Command::Verify, {NewFile}, {OldFile, NewFile}};
  auto New = measureFiles(Asked, Common, false);
  if (!New)
    return New.takeError();
  Asked.Paths = {OldFile};
  auto Old = measureFiles(Asked, Common, true);
  if (!Old)
    return Old.takeError();
  return compareVersions(*Old, *New);
}

} // namespace

Expected<Measured> measureLoaded(std::unique_ptr<CodeBase> Loaded,
                                 bool IsOriginal) {
  Measured Version = {std::move(Loaded)};
  const CodeBase &Base = *Version.Base;
  const Options &Common = Base.Common;
  std::vector<size_t> Members = Base.selectedMembers();
  if (Base.Shelf && !Members.empty())
    Members = Base.membersToEdit();
  Version.Files = std::make_unique<Project>(Base, Members, Common.Jobs);
  Project &Files = *Version.Files;
  if (Files.Shelf)
    if (Error Failed = Files.readTexts())
      return Failed;
  if (Files.Shelf && !Members.empty())
    if (Error Failed = IsOriginal
                           ? Replays::open(Files).moveInto(Version.Recorded)
                           : Files.adopt(readManifest(Common.Replay.Directory)))
      return Failed;
  Version.Numbers = Files.selectedInstances();
  Version.Result = combine(Base.newReport(), {Files.newReport()});
  Version.Result.Errors = Base.errors();
  for (const size_t Number : Version.Numbers)
    Version.Result.Kernels.push_back(Files.describe(Number));
  if (Version.Recorded)
    if (Error Failed = addReplays(Version))
      return Failed;
  return Version;
}

Expected<Report> reportKernels(ArrayRef<std::string> Paths,
                               const Options &Common) {
  auto Version = catching([&] {
    return measureFiles({Report::Command::Report, Paths}, Common, true);
  });
  if (!Version)
    return Version.takeError();
  sealShard(Version->Result, *Version->Base, nullptr);
  return std::move(Version->Result);
}

Expected<Report> verifyEdit(const std::string &OldFile,
                            const std::string &NewFile, const Options &Common) {
  return catching([&] { return verify(OldFile, NewFile, Common); });
}

} // namespace regtrim
