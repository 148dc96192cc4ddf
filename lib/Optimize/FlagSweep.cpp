#include "FlagSweep.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

FlagSweep::FlagSweep(Project &Files, const TargetFacts &Target,
                     const Aim &Wanted)
    : Wanted(Wanted) {
  auto CapAt = [](int Registers) {
    return "-maxrregcount=" + itostr(Registers);
  };
  std::set<int> Caps;
  for (const KernelFacts &Each : make_second_range(Target.Kernels))
    Caps.insert(Each.Caps.begin(), Each.Caps.end());
  for (const int Cap : Caps)
    FlagSets.push_back({CapAt(Cap)});
  // The scale is 0 to 10, and 5 is the default.
  for (const int Level : {0, 2, 4, 6, 8, 10}) {
    FlagSets.push_back({"-Xptxas=--register-usage-level=" + itostr(Level)});
    if (Wanted.hasBudget() && !Caps.empty())
      FlagSets.back().push_back(CapAt(*Caps.rbegin()));
  }
  Builds = Files.measureWithFlags(FlagSets);
}

CompilerOnly FlagSweep::fastest(size_t Number, const CompilerOnly &Annotated,
                                Replays &Recorded) const {
  auto SpeedupOf = [&](const Figures &Built, TimingRequest How) {
    const RunResult Ran = Wanted.isMetBy(Built)
                              ? Recorded.judge(Number, Built, How)
                              : RunResult();
    return Ran.Time && Ran.Output.isSame() ? Ran.Time->Speedup : 0;
  };
  std::optional<CompilerOnly> Leader;
  double Lead = 0;
  for (const auto [Flags, Built] : zip(FlagSets, Builds))
    if (const double Speedup =
            Built.Builds ? SpeedupOf(Built.Kernels[Number], {.ToBeat = Lead})
                         : 0;
        Speedup > Lead) {
      Lead = Speedup;
      Leader = {join(Flags, " "), Built.Kernels[Number]};
    }
  return Leader && SpeedupOf(Leader->Result, {.Thorough = true}) >
                       TiedSpeedup *
                           SpeedupOf(Annotated.Result, {.Thorough = true})
             ? *Leader
             : Annotated;
}

} // namespace regtrim
