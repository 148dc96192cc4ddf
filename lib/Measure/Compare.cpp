// Sets the kernels of two versions side by side.
#include "regtrim/Gate/Matching.h"
#include "regtrim/Measure/ResultsChecker.h"
#include "regtrim/Measure/Version.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

/// Takes the occupancy of a kernel whose block size is unknown at \p Threads.
static void assumeBlock(KernelReport &Kernel, const UnitSet &Files,
                        size_t Number, int Threads) {
  LaunchModel Launch = Files.Instances[Number].Launch;
  Launch.Block.Threads = Kernel.Block.Threads = Threads;
  Kernel.Before->Resident = figuresOf(Architecture::named(Kernel.Arch).level(),
                                      Kernel.Before->Used, Launch)
                                .Resident;
}

/// Whether \p One says less of the launches than \p Other does.
static bool isVaguer(const BlockSize &One, const BlockSize &Other) {
  return !One.known() && One.From < Other.From;
}

/// Fills in \p Next, a kernel of the new version, with what is known of \p
/// Match, the same kernel in the old. Each comparison of two builds is a step
/// here.
static void compareBuilds(MeasuredVersion &Old, size_t Original,
                          KernelReport Match, MeasuredVersion &New,
                          size_t Number, KernelReport &Next) {
  // Learning the block size, or losing sight of it, changes no launch.
  if (!Old.Recorded && isVaguer(Match.Block, Next.Block))
    assumeBlock(Match, *Old.Files, Original, Next.Block.Threads);
  if (!Old.Recorded && isVaguer(Next.Block, Match.Block))
    assumeBlock(Next, *New.Files, Number, Match.Block.Threads);
  Next.After = std::exchange(Next.Before, Match.Before);
  Next.BlockBefore = Match.Block;
  Next.CapOnly = Match.CapOnly;
  Next.Replay = Match.Replay;
  if (Old.Recorded && Old.Recorded->canReplay(Original))
    Next.Replay->After = Old.Recorded->judgeFully(
        Original, {*New.Files, Number, {}, *Next.After});
}

/// A kernel of the report, and its instance in each version.
struct Pairing {
  size_t Place = 0, Old = 0, New = 0;
};

static void checkResults(MeasuredVersion &Old, MeasuredVersion &New,
                         ArrayRef<Pairing> Pairings) {
  const Sources AsOnDisk;
  std::vector<KernelPair> Pairs;
  for (const Pairing &Each : Pairings)
    Pairs.push_back({.Before = {*Old.Files, Each.Old, AsOnDisk,
                                Old.Files->Baseline.Kernels[Each.Old]},
                     .After = {*New.Files, Each.New, AsOnDisk,
                               New.Files->Baseline.Kernels[Each.New]},
                     .Recorded = Old.Recorded
                                     ? Old.Recorded->launchesOf(Each.Old)
                                     : ArrayRef<Capture>()});
  auto LeaveOverlay = [&](Location &Where) {
    StringRef Path = Where.File;
    if (Path.consume_front(Old.OverlayRoot + New.OverlayRoot))
      Where.File = Path.str();
  };
  for (auto [Each, Found] : zip(Pairings, ResultsChecker().check(Pairs))) {
    KernelReport &Kernel = Old.Result.Kernels[Each.Place];
    for_each(Found.FusedOtherwise, LeaveOverlay);
    if (Found.FirstDifference)
      LeaveOverlay(Found.FirstDifference->Where);
    if (Kernel.Replay && Kernel.Replay->After)
      settleByReplay(Kernel.Replay->After->Output, Found);
    Kernel.Results = std::move(Found);
  }
}

static void pairKernels(MeasuredVersion &Old, MeasuredVersion &New) {
  const std::vector<KernelReport> Originals = Old.Result.Kernels;
  std::vector<KernelReport> &Kernels = Old.Result.Kernels;
  std::vector<KernelRecord> Earlier = baselineOf(Old.Result).Kernels;
  // The two files of `verify OLD NEW` are versions of one.
  if (const auto &Versions = Old.Base->Asked.Versions; !Versions.empty())
    for (KernelRecord &Each : Earlier)
      if (Each.File == realPath(Versions.front()))
        Each.File = realPath(Versions.back());
  const auto Matches = matchKernels(Earlier, baselineOf(New.Result).Kernels);
  std::vector<Pairing> Pairings;
  for (const auto [Next, Number, Was] :
       zip(New.Result.Kernels, New.Numbers, Matches)) {
    if (!Was) {
      std::swap(Next.Before, Next.After);
      Kernels.push_back(std::move(Next));
      continue;
    }
    compareBuilds(Old, Old.Numbers[*Was], Originals[*Was], New, Number, Next);
    // Several builds may have been one.
    const size_t Place = Kernels[*Was].After ? Kernels.size() : *Was;
    Kernels.resize(std::max(Kernels.size(), Place + 1));
    Kernels[Place] = std::move(Next);
    Pairings.push_back(
        {.Place = Place, .Old = Old.Numbers[*Was], .New = Number});
  }
  checkResults(Old, New, Pairings);
}

/// Why it is unknown whether \p Kernel is worse, or empty.
static StringRef whyUndecided(const KernelReport &Kernel) {
  if (Kernel.verdict() == Verdict::Undecided)
    return "has changed, and neither the replay nor the check on the CPU can "
           "verify that";
  if (!Kernel.After && Kernel.Replay && Kernel.Replay->Share)
    return "is gone, and the replay cannot verify that";
  if (!Kernel.Before || !Kernel.After ||
      (Kernel.Replay && Kernel.Replay->After))
    return "";
  if (Kernel.Before->Used.Provisional || Kernel.After->Used.Provisional)
    return "is undecided: its counts are provisional";
  if (!Kernel.After->Resident && Kernel.verdict() != Verdict::Identical)
    return "is undecided: its occupancy is unknown";
  return "";
}

Expected<Report> compareVersions(MeasuredVersion &Old, MeasuredVersion &New) {
  if (Error Failed = refuseUnmatched(
          *New.Base, set_intersection(Old.Base->UnmatchedPatterns,
                                      New.Base->UnmatchedPatterns)))
    return Failed;
  pairKernels(Old, New);
  if (Old.Recorded)
    if (Error Failed = Old.Recorded->takeError())
      return Failed;
  Report &Result = Old.Result;
  Result.addWarnings(New.Result.Warnings);
  Old.Base->Units.requireParses(Result);
  New.Base->Units.requireParses(Result);
  Result.Kind = Report::Command::Verify;
  if (!New.Result.Compiler.empty())
    Result.Compiler = New.Result.Compiler;
  // An undecided gate does not pass.
  if (!Result.hasFinding())
    for (const KernelReport &Kernel : Result.Kernels)
      if (const StringRef Doubt = whyUndecided(Kernel); !Doubt.empty())
        Result.Errors.push_back(
            formatv("'{0}' [{1}] {2}", Kernel.Name, Kernel.Arch, Doubt));
  return std::move(Result);
}

} // namespace regtrim
