// The commands that only measure: report and verify.
#include "Combine.h"
#include "Fixer.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

namespace {

/// Files as they are on disk, and their kernels in the order of the report.
struct Measured {
  std::unique_ptr<CodeBase> Base;
  std::unique_ptr<Project> Files;
  std::unique_ptr<Replays> Recorded;
  std::vector<size_t> Numbers;
  Report Result;
};

Error addReplays(Measured &Version) {
  const FixOptions NoBudget;
  Fixer Sweeper(*Version.Files, NoBudget, {}, Version.Recorded.get());
  const bool Sweeps = Version.Files->Common.Replay.Sweeps;
  if (Sweeps)
    Sweeper.sweep();
  auto Swept = Sweeper.report();
  if (!Swept)
    return Swept.takeError();
  for (std::string &Warning : Swept->Warnings)
    if (!is_contained(Version.Result.Warnings, Warning))
      Version.Result.Warnings.push_back(std::move(Warning));
  for (const auto [Kernel, Known] :
       zip(Version.Result.Kernels, Swept->Kernels)) {
    Kernel.Replay = Known.Replay;
    if (Sweeps && Known.Replay->Obstacle.empty())
      Kernel.Baseline = Known.Baseline;
  }
  return Error::success();
}

/// \p IsOriginal is false for the new version in `verify`.
Expected<Measured> measureFiles(const Request &Asked, const Options &Common,
                                bool IsOriginal) {
  Measured Version;
  if (Error Failed = CodeBase::load(Asked, Common).moveInto(Version.Base))
    return Failed;
  const CodeBase &Base = *Version.Base;
  if (Error Failed =
          Base.check(/*Strict=*/Asked.Kind != Report::Command::Report))
    return Failed;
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

/// The one kernel of \p Kernels that is still unpaired and shares \p Part of
/// its name with \p Other, or null.
KernelReport *onlyMatch(std::vector<KernelReport> &Kernels,
                        const KernelReport &Other,
                        std::string KernelReport::*Part, bool SameObject) {
  return find_singleton<KernelReport>(Kernels, [&](KernelReport &Each, bool) {
    const bool Matches = Each.Before && !Each.After &&
                         Each.Arch == Other.Arch && Each.*Part == Other.*Part &&
                         (!SameObject || Each.Object == Other.Object);
    return Matches ? &Each : nullptr;
  });
}

void pairKernels(Measured &Old, Measured &New) {
  std::vector<KernelReport> &Before = Old.Result.Kernels,
                            &After = New.Result.Kernels;
  // A kernel whose parameters changed is still the same kernel.
  const std::pair<std::string KernelReport::*, bool> Tests[] = {
      {&KernelReport::Signature, true},
      {&KernelReport::Name, true},
      {&KernelReport::Signature, false},
      {&KernelReport::Name, false}};
  for (const auto &[Part, SameObject] : Tests)
    for (const auto [Next, Number] : zip(After, New.Numbers)) {
      KernelReport *Match = onlyMatch(Before, Next, Part, SameObject);
      if (!Match || onlyMatch(After, Next, Part, SameObject) != &Next)
        continue;
      Next.After = std::exchange(Next.Before, Match->Before);
      Next.BlockBefore = Match->Block;
      Next.Baseline = Match->Baseline;
      Next.Replay = Match->Replay;
      const size_t Original = Old.Numbers[Match - Before.data()];
      if (Old.Recorded && Old.Recorded->canReplay(Original))
        Next.Replay->After = Old.Recorded->judgeFully(
            Original, {*New.Files, Number, {}, *Next.After});
      *Match = Next;
    }
  for (KernelReport &Next : After)
    if (!Next.After) {
      std::swap(Next.Before, Next.After);
      Before.push_back(std::move(Next));
    }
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
  pairKernels(*Old, *New);
  if (Old->Recorded)
    if (Error Failed = Old->Recorded->takeError())
      return Failed;
  Report &Result = Old->Result;
  for (std::string &Warning : New->Result.Warnings)
    if (!is_contained(Result.Warnings, Warning))
      Result.Warnings.push_back(std::move(Warning));
  // An undecided gate does not pass.
  for (const KernelReport &Kernel : Result.Kernels)
    if (const bool Vanished =
            !Kernel.After && Kernel.Replay && Kernel.Replay->Share;
        (Vanished || Kernel.verdict() == Verdict::Undecided) &&
        !Result.hasFinding())
      Result.Errors.push_back(formatv(
          "'{0}' [{1}] {2}, and the replay cannot verify that", Kernel.Name,
          Kernel.Arch, Vanished ? "is gone" : "has changed"));
  return std::move(Result);
}

} // namespace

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
