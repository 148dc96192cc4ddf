#pragma once

#include "regtrim/Measure/Replays.h"

namespace regtrim {

/// The untouched source under the compiler flags that steer register use. No
/// patch can stand for these, as they apply to a whole file, but a rewrite that
/// claims to beat the compiler must beat them too.
class FlagSweep {
public:
  FlagSweep(Project &Files, const TargetFacts &Target, const Aim &Wanted);

  /// \p Annotated, or the flags that beat it with the same output.
  CompilerOnly fastest(size_t Number, const CompilerOnly &Annotated,
                       Replays &Recorded) const;

private:
  const Aim &Wanted;
  std::vector<std::vector<std::string>> FlagSets;
  std::vector<Outcome> Builds;
};

} // namespace regtrim
