#pragma once

#include "regtrim/Measure/Mirror.h"
#include "regtrim/Project/BuildPlan.h"

namespace regtrim {

struct MirrorPlan {
  BuildPlan Plan;
  /// The sources that only the mirror has, by their paths in it.
  std::set<std::string> Extras;
  std::vector<std::string> Warnings;
};

/// The build of \p Work, moved into \p Tree. A source that the mirror lacks is
/// left out, and one that only it has gets the command of the likeliest other.
MirrorPlan planInMirror(const BuildPlan &Work, const Mirror &Tree);

} // namespace regtrim
