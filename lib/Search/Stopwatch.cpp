#include "Stopwatch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

/// Another kernel that is not replayed must keep its machine code. The kernel's
/// own other instantiations cannot, and are held to the compiler's figures.
bool Stopwatch::isRunnable(const Trial &Compiled) const {
  const Problem &Given = Trials.Given;
  if (!Compiled.Clean)
    return false;
  for (const auto [Each, Before, After] :
       zip(Given.Instances, Given.Baseline.Kernels, Compiled.Result.Kernels)) {
    const bool IsOwn = Each.Kernel == Kernel && Each.Selected;
    if (whyLaunchMayFail(Each.Launch, Before, After) ||
        (IsOwn && !Given.Wanted.of(Each).isMetBy(After)))
      return false;
    if (Each.RecordedShare || (IsOwn && Given.Wanted.AllowSpills))
      continue;
    const Verdict Change = compare(Before, After);
    if (Each.Kernel == Kernel ? Change == Verdict::Worse
                              : Change != Verdict::Identical)
      return false;
  }
  return true;
}

Pace Stopwatch::measure(const Trial &Compiled, bool Thorough) {
  const Problem &Given = Trials.Given;
  if (!isRunnable(Compiled) || (!Thorough && Given.Wanted.isOutOfTime()))
    return {};
  bool Same = true;
  // Shares of the recorded time, over the kernel's instantiations.
  double AsWritten = 0, Measured = 0, AtWorst = 0, AtBest = 0;
  for (const auto [Index, Each] : enumerate(Given.Instances)) {
    if (!Each.RecordedShare ||
        (Each.Kernel != Kernel && !Compiled.Affects.contains(Each.Kernel)))
      continue;
    const Judgement Ran =
        Given.Replay(Index, Compiled.Result.Kernels[Index],
                     {Thorough, Each.Kernel == Kernel ? Fastest : 0});
    // No kernel pays for another's gain, unless its own budget forces it.
    const bool MayLose = Each.Kernel == Kernel &&
                         (!Thorough || Given.Wanted.of(Each).hasBudget());
    if (!Ran.Time || (!MayLose && Ran.Time->isLoss()))
      return {};
    const Timing &Time = *Ran.Time;
    Same &= Ran.Output.isSame() || Ran.IsGlance;
    if (Each.Kernel != Kernel)
      continue;
    AsWritten += Each.RecordedShare;
    Measured += Each.RecordedShare / Time.Speedup;
    AtWorst += Each.RecordedShare * (1 + Time.Noise) / Time.Low;
    AtBest += Each.RecordedShare / Time.High;
  }
  return {AsWritten / Measured, AsWritten / AtWorst, AsWritten / AtBest, Same,
          Compiled.ChangedLines};
}

const Pace &Stopwatch::paceOf(const Plan &Steps, bool Thorough) {
  const auto [Entry, IsNew] = Paces.try_emplace({Steps, Thorough});
  if (IsNew)
    Entry->second = measure(Trials[Steps], Thorough);
  if (Entry->second.isEligible())
    Fastest = std::max(Fastest, Entry->second.Speedup);
  return Entry->second;
}

std::optional<Plan> Stopwatch::fastestRejected() const {
  std::optional<Plan> Found;
  double Best = 0;
  for (const auto &[Key, Ran] : Paces)
    if (!Ran.SameOutput && Ran.Speedup > Best) {
      Found = Key.first;
      Best = Ran.Speedup;
    }
  return Found;
}

} // namespace regtrim
