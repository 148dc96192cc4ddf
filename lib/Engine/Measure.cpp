// The commands that only measure: report and verify.
#include "Fixer.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

namespace {

/// Files as they are on disk, and their kernels in the order of the report.
struct Measured {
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
  Version.Result.Warnings = Swept->Warnings;
  for (const auto [Kernel, Known] :
       zip(Version.Result.Kernels, Swept->Kernels)) {
    Kernel.Replay = Known.Replay;
    if (Sweeps && Known.Replay->Obstacle.empty())
      Kernel.Baseline = Known.Baseline;
  }
  return Error::success();
}

/// \p IsOriginal is false for the new version in `verify`.
Expected<Measured> measureFiles(ArrayRef<std::string> Paths,
                                const Options &Common, Report::Command Kind,
                                bool IsOriginal,
                                ArrayRef<std::string> ExtraFlags = {}) {
  Measured Version;
  if (Error Failed =
          Project::load(Paths, Common, ExtraFlags).moveInto(Version.Files))
    return Failed;
  Project &Files = *Version.Files;
  if (Error Failed = Files.check(/*Strict=*/Kind != Report::Command::Report))
    return Failed;
  if (Files.Shelf)
    if (Error Failed = IsOriginal
                           ? Replays::open(Files).moveInto(Version.Recorded)
                           : Files.adopt(readManifest(Common.Replay.Directory)))
      return Failed;
  Version.Numbers = Files.selectedInstances();
  Version.Result = Files.newReport(Kind);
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
                        std::string KernelReport::*Part) {
  return find_singleton<KernelReport>(Kernels, [&](KernelReport &Each, bool) {
    const bool Matches = Each.Before && !Each.After &&
                         Each.Arch == Other.Arch && Each.*Part == Other.*Part;
    return Matches ? &Each : nullptr;
  });
}

void pairKernels(Measured &Old, Measured &New) {
  std::vector<KernelReport> &Before = Old.Result.Kernels,
                            &After = New.Result.Kernels;
  // A kernel whose parameters changed is still the same kernel.
  for (const auto Part : {&KernelReport::Signature, &KernelReport::Name})
    for (const auto [Next, Number] : zip(After, New.Numbers)) {
      KernelReport *Match = onlyMatch(Before, Next, Part);
      if (!Match || onlyMatch(After, Next, Part) != &Next)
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
  // An edited copy kept elsewhere still finds the original's headers.
  const std::string OldFolder =
      sys::path::parent_path(absolutePath(OldFile)).str();
  auto New = measureFiles(NewFile, Common, Report::Command::Verify, false,
                          {"-I" + OldFolder});
  if (!New)
    return New.takeError();
  auto Old = measureFiles(OldFile, Common, Report::Command::Verify, true);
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
    return measureFiles(Paths, Common, Report::Command::Report, true);
  });
  if (!Version)
    return Version.takeError();
  return std::move(Version->Result);
}

Expected<Report> verifyEdit(const std::string &OldFile,
                            const std::string &NewFile, const Options &Common) {
  return catching([&] { return verify(OldFile, NewFile, Common); });
}

} // namespace regtrim
