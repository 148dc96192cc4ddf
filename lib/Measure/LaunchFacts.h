// What the source says about a kernel's launches that the check of results
// needs.
#pragma once

#include "regtrim/Equivalence/CompareBuilds.h"
#include "regtrim/Measure/ResultsChecker.h"

namespace regtrim {

/// Fails if no launch suits both builds.
llvm::Expected<emu::LaunchFacts> launchFactsOf(const KernelPair &Pair);

} // namespace regtrim
