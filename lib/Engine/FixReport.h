#pragma once

#include "Project.h"
#include "regtrim/Search/Search.h"

namespace regtrim {

/// What the rounds of a fix have to tell.
struct FixLog {
  std::map<FunctionId, AnnotationResult> CompilerOnly;
  std::vector<AppliedStep> Steps;
  std::set<Refusal> Refusals;
  std::map<FunctionId, std::string> Notes;
};

struct FinishedFix {
  const Project &Files;
  const FixOptions &Fix;
  const TargetFacts &Target;
  const Outcome &Measured; ///< Of the final text.
  const FixLog &Log;
};

Report reportFix(const FinishedFix &Run, const Sources &Edited);

} // namespace regtrim
