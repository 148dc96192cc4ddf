// Sets the kernels of two versions side by side.
#include "Measure.h"
#include "regtrim/Gate/Matching.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static void pairKernels(Measured &Old, Measured &New) {
  std::vector<KernelReport> &Kernels = Old.Result.Kernels;
  const auto Matches = matchKernels(baselineOf(Old.Result).Kernels,
                                    baselineOf(New.Result).Kernels,
                                    [](const KernelRecord &) { return true; });
  for (const auto [Next, Number, Was] :
       zip(New.Result.Kernels, New.Numbers, Matches)) {
    if (!Was) {
      std::swap(Next.Before, Next.After);
      Kernels.push_back(std::move(Next));
      continue;
    }
    KernelReport &Match = Kernels[*Was];
    Next.After = std::exchange(Next.Before, Match.Before);
    Next.BlockBefore = Match.Block;
    Next.Baseline = Match.Baseline;
    Next.Replay = Match.Replay;
    const size_t Original = Old.Numbers[*Was];
    if (Old.Recorded && Old.Recorded->canReplay(Original))
      Next.Replay->After = Old.Recorded->judgeFully(
          Original, {*New.Files, Number, {}, *Next.After});
    Match = std::move(Next);
  }
}

Expected<Report> compareVersions(Measured &Old, Measured &New) {
  pairKernels(Old, New);
  if (Old.Recorded)
    if (Error Failed = Old.Recorded->takeError())
      return Failed;
  Report &Result = Old.Result;
  for (std::string &Warning : New.Result.Warnings)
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

} // namespace regtrim
