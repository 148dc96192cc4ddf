#include "FixReplay.h"

#include "FlagSweep.h"
#include "regtrim/Optimize/Target.h"

using namespace llvm;

namespace regtrim {

static void addReplay(const FinishedFix &Run, size_t Number,
                      const Sources &Edited, Replays &Recorded,
                      KernelReport &Entry) {
  ReplayReport &Replay = Entry.Replay.emplace(Recorded.describe(Number));
  const bool IsSearched = Run.Files.Instances[Number].RecordedShare;
  if (Entry.Edits.empty() && !Run.Fix.Force && !IsSearched)
    Entry.Note = Replay.Obstacle.empty()
                     ? "it differs from run to run, so no output can be "
                       "verified without --tolerance"
                     : "it cannot be judged without a replay";
  if (!Recorded.canReplay(Number))
    return;
  auto Differs = [&](const Figures &Built) {
    return compare(*Entry.Before, Built) != Verdict::Identical;
  };
  if (!Entry.Edits.empty() || Differs(*Entry.After))
    Replay.After =
        Recorded.judgeFully(Number, {Run.Files, Number, Edited, *Entry.After});
  if (Differs(Entry.CapOnly->Result))
    Replay.CompilerOnly =
        compare(Entry.CapOnly->Result, *Entry.After) == Verdict::Identical
            ? Replay.After
            : Recorded.judge(Number, Entry.CapOnly->Result, {.Thorough = true});
  const auto Missed =
      Run.Log.NearMisses.find(Run.Files.Instances[Number].Kernel);
  if (Missed == Run.Log.NearMisses.end())
    return;
  const NearMiss &Faster = Missed->second;
  const RunResult Ran =
      Recorded.judgeFully(Number, {Run.Files, Number, Faster.Edited,
                                   Faster.Result.Kernels[Number]});
  const double Chosen =
      Replay.After && Replay.After->Time ? Replay.After->Time->High : 1;
  if (!Ran.Output.isSame() && Ran.Time &&
      Ran.Time->Low > Chosen * (1 + Ran.Time->Noise)) {
    Replay.Rejected = Ran;
    Replay.RejectedSummary = Faster.Summary;
  }
}

static void withholdIfRefuted(const FixOptions &Fix, Report &Result) {
  for (const KernelReport &Kernel : Result.Kernels) {
    const std::optional<RunResult> &Ran = Kernel.Replay->After;
    if (!Ran ||
        (!Ran->Output.isWrong() &&
         (Fix.Force || Kernel.BudgetMet.has_value() || !Ran->Time->isLoss())))
      continue;
    Result.Changes.clear();
    Result.Errors.push_back(formatv(
        "with the patch, '{0}' {1}, so nothing was changed", Kernel.Name,
        Ran->Output.isWrong() ? "does not give the same output" : "is slower"));
  }
}

Error replayFix(const FinishedFix &Run, const Sources &Edited,
                Replays &Recorded, Report &Result) {
  Project &Files = Run.Files;
  std::optional<FlagSweep> Flags;
  if (Files.Common.Replay.Sweeps)
    Flags.emplace(Files, factsOf(Files, Files.Baseline, Run.Fix),
                  Run.Fix.Wanted);
  const std::vector<size_t> Numbers = Files.selectedInstances();
  for (const auto [Number, Entry] : zip(Numbers, Result.Kernels)) {
    if (Flags && Files.Instances[Number].RecordedShare)
      Entry.CapOnly = Flags->fastest(Number, *Entry.CapOnly, Recorded);
    addReplay(Run, Number, Edited, Recorded, Entry);
  }
  warnOfMismatches(Result);
  withholdIfRefuted(Run.Fix, Result);
  return Recorded.takeError();
}

} // namespace regtrim
