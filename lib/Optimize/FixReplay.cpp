// Replays the finished patch, and the builds that it is compared with.
#include "Target.h"
#include "regtrim/Optimize/FixReport.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

/// The compiler flags that steer register use. No patch can stand for them, as
/// they apply to a whole file, but a rewrite that claims to beat the compiler
/// must beat them too.
static std::vector<std::vector<std::string>>
flagsToSweep(const TargetFacts &Target, const Aim &Wanted) {
  std::vector<std::vector<std::string>> FlagSets;
  auto CapAt = [](int Registers) {
    return "-maxrregcount=" + itostr(Registers);
  };
  std::set<int> Caps;
  for (const KernelFacts &Each : make_second_range(Target.Kernels))
    Caps.insert(Each.Caps.begin(), Each.Caps.end());
  FlagSets.reserve(Caps.size());
  for (const int Cap : Caps)
    FlagSets.push_back({CapAt(Cap)});
  // The scale is 0 to 10, and 5 is the default.
  for (const int Level : {0, 2, 4, 6, 8, 10}) {
    FlagSets.push_back({"-Xptxas=--register-usage-level=" + itostr(Level)});
    if (Wanted.hasBudget() && !Caps.empty())
      FlagSets.back().push_back(CapAt(*Caps.rbegin()));
  }
  return FlagSets;
}

/// Whether a whole search with nvcc has ended with time to spare.
static bool mayTryFlags(const FinishedFix &Run) {
  return !Run.Fix.Force && Run.Fix.Wanted.Breadth != Effort::Low &&
         !Run.Fix.Wanted.isOutOfTime() &&
         none_of(Run.Files.Units,
                 [](const Unit &Each) { return Each.Compiler.IsClang; }) &&
         any_of(Run.Files.Instances, [](const Instance &Each) {
           return Each.Selected && Each.RecordedShare;
         });
}

/// \p Annotated, or the one of \p FlagSets that beats it with the same output.
static CompilerOnly fastestOf(const CompilerOnly &Annotated,
                              ArrayRef<std::vector<std::string>> FlagSets,
                              ArrayRef<Outcome> Builds, size_t Number,
                              const Aim &Wanted, Replays &Recorded) {
  auto SpeedupOf = [&](const Figures &Built, TimingRequest How) {
    const RunResult Ran = Wanted.isMetBy(Built)
                              ? Recorded.judge(Number, Built, How)
                              : RunResult();
    return Ran.Time && !Ran.Output.isWrong() ? Ran.Time->Speedup : 0;
  };
  std::optional<CompilerOnly> Fastest;
  double BestSpeedup = 0;
  for (const auto [Flags, Built] : zip(FlagSets, Builds))
    if (const double Speedup = Built.Builds ? SpeedupOf(Built.Kernels[Number],
                                                        {.ToBeat = BestSpeedup})
                                            : 0;
        Speedup > BestSpeedup) {
      BestSpeedup = Speedup;
      Fastest = {join(Flags, " "), Built.Kernels[Number]};
    }
  return Fastest && SpeedupOf(Fastest->Result, {.Thorough = true}) >
                        TiedSpeedup *
                            SpeedupOf(Annotated.Result, {.Thorough = true})
             ? *Fastest
             : Annotated;
}

static void addReplay(const FinishedFix &Run, size_t Number,
                      const Sources &Edited, Replays &Recorded,
                      KernelReport &Entry) {
  ReplayReport &Replay = Entry.Replay.emplace(Recorded.describe(Number));
  if (Entry.Edits.empty() && !Run.Fix.Force &&
      (!Replay.Obstacle.empty() || !Replay.WhyNotSearched.empty())) {
    const bool IsSkipped = Replay.Obstacle.empty();
    Entry.Advice = IsSkipped ? "name it with --kernel to try rewrites and "
                               "tighter caps all the same"
                             : "";
    Entry.Note = IsSkipped ? Replay.WhyNotSearched
                           : "it cannot be judged without a replay";
  }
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
      Run.Log.FasterButWrong.find(Run.Files.Instances[Number].Kernel);
  if (Missed == Run.Log.FasterButWrong.end())
    return;
  const WrongOutput &Faster = Missed->second;
  const RunResult Ran =
      Recorded.judgeFully(Number, {Run.Files, Number, Faster.Edited,
                                   Faster.Result.Kernels[Number]});
  const double Chosen =
      Replay.After && Replay.After->Time ? Replay.After->Time->High : 1;
  if (Ran.Output.isWrong() && Ran.Time &&
      Ran.Time->Low > Chosen * (1 + Ran.Time->Noise)) {
    Replay.Rejected = Ran;
    Replay.RejectedSummary = Faster.Summary;
  }
}

/// No patch raises the count of a kernel whose blocks may be large.
static void adviseOnBlockSize(KernelReport &Entry) {
  const Figures &Looser = Entry.CapOnly->Result;
  const ReplayReport &Replay = *Entry.Replay;
  const double Patched =
      Replay.After && Replay.After->Time ? Replay.After->Time->High : 1;
  if (!Entry.Block.known() && Looser.Resident && Entry.Before->Resident &&
      Looser.Resident->LargestBlock < Entry.Before->Resident->LargestBlock &&
      Replay.CompilerOnly && Replay.CompilerOnly->Time &&
      Replay.CompilerOnly->Time->isGain() &&
      Replay.CompilerOnly->Time->Low > Patched)
    Entry.Advice =
        formatv("the compiler alone is faster with {0} registers, which stops "
                "blocks of over {1} threads; --block-size N states the largest "
                "block, and lets a patch use them",
                Looser.Used.Registers, Looser.Resident->LargestBlock);
}

static void withholdIfRefuted(const FixOptions &Fix, Report &Result) {
  for (const KernelReport &Kernel : Result.Kernels) {
    const std::optional<RunResult> &Ran = Kernel.Replay->After;
    if (!Ran)
      continue;
    const bool IsWrong =
        Ran->Output.isWrong() &&
        !(Fix.AllowsContraction && Ran->Output.mayDifferByFusing() &&
          Kernel.Results->Found == ResultsCheck::Verdict::Contraction);
    if (!IsWrong &&
        (Fix.Force || Kernel.BudgetMet.has_value() || !Ran->Time->isLoss()))
      continue;
    Result.Changes.clear();
    Result.Errors.push_back(formatv(
        "with the patch, '{0}' {1}, so nothing was changed", Kernel.Name,
        IsWrong ? "does not give the same output" : "is slower"));
  }
}

Error replayFix(const FinishedFix &Run, const Sources &Edited,
                Replays &Recorded, Report &Result) {
  UnitSet &Files = Run.Files;
  std::vector<std::vector<std::string>> FlagSets;
  if (Files.Common.Replay.Sweeps || mayTryFlags(Run))
    FlagSets = flagsToSweep(describeTarget(Files, Files.Baseline, Run.Fix),
                            Run.Fix.Wanted);
  const std::vector<Outcome> Builds = Files.measureWithFlags(FlagSets);
  const std::vector<size_t> Numbers = Files.selectedInstances();
  for (const auto [Number, Entry] : zip(Numbers, Result.Kernels)) {
    if (!Builds.empty() && Files.Instances[Number].RecordedShare)
      Entry.CapOnly = fastestOf(*Entry.CapOnly, FlagSets, Builds, Number,
                                Run.Fix.Wanted, Recorded);
    addReplay(Run, Number, Edited, Recorded, Entry);
    adviseOnBlockSize(Entry);
  }
  warnOfMismatches(Result);
  withholdIfRefuted(Run.Fix, Result);
  return Recorded.takeError();
}

} // namespace regtrim
