// Finds the few sums that a patch must spell out to keep every bit.
#pragma once

#include "regtrim/Measure/ResultsChecker.h"
#include "regtrim/Optimize/Proposer.h"

namespace regtrim {

/// A patch that fuses some sums otherwise than the files on disk do.
struct ContractedPatch {
  const Sources &Edited;
  const Outcome &Built;
  std::set<FunctionId> Kernels; ///< Those that it affects.
};

/// Edits to the text of \p Patch under which its kernels fuse each sum that
/// could be traced as the originals do. Empty if none were found. The check of
/// results must still see the outcome.
std::map<FunctionId, Candidate> findPins(const ContractedPatch &Patch,
                                         UnitSet &Files,
                                         const ParsableSources &Parsable,
                                         TargetFacts Target);

} // namespace regtrim
