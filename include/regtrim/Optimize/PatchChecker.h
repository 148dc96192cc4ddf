// Says whether a patch keeps the results of every kernel, as far as the user
// asks it to.
#pragma once

#include "regtrim/Measure/Replays.h"
#include "regtrim/Measure/ResultsChecker.h"
#include "regtrim/Optimize/FixOptions.h"

namespace regtrim {

class PatchChecker {
public:
  /// \p Recorded is null without a replay.
  PatchChecker(UnitSet &Files, const FixOptions &Fix, Replays *Recorded)
      : Files(Files), Fix(Fix), Recorded(Recorded) {}

  /// By instance. \p Built is what \p Edited compiles to. The kernels in
  /// \p Rounded have edits that are meant to change rounding.
  std::vector<ResultsCheck> check(const Sources &Edited, const Outcome &Built,
                                  const std::set<FunctionId> &Rounded);

  /// What \p Built, the build of \p Edited, executes beside \p Was, that of
  /// \p Base.
  ExecutedWork count(const Sources &Base, const Outcome &Was,
                     const Sources &Edited, const Outcome &Built);

  /// Whether --allow admits a patch with this verdict.
  bool accepts(const ResultsCheck &Check) const;

private:
  /// Corrects the CPU's verdict by the output on the GPU.
  void addReplay(const KernelBuild &Build, ResultsCheck &Check);

  UnitSet &Files;
  const FixOptions &Fix;
  Replays *const Recorded;
  ResultsChecker Checker;
};

} // namespace regtrim
