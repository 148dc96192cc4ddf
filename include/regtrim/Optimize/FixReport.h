// Turns a finished search into a report.
#pragma once

#include "regtrim/Measure/Replays.h"
#include "regtrim/Optimize/FixOptions.h"
#include "regtrim/Search/Search.h"

namespace regtrim {

/// What the rounds of a fix have to tell.
struct FixLog {
  std::map<FunctionId, AnnotationResult> CompilerOnly;
  std::map<FunctionId, WrongOutput> FasterButWrong;
  std::map<FunctionId, Misses> Missed;
  std::map<size_t, RejectedPatch> Rejected; ///< The first, by instance.
  std::vector<AppliedStep> Steps;
  std::set<Refusal> Refusals;
  std::map<FunctionId, std::string> Notes;
  std::map<Safety, std::vector<std::string>> Withheld;
  size_t CandidatesJudged = 0;
  std::set<std::string> Warnings;
  bool RanOutOfTime = false;
};

/// The least that a step promises, by its pass or by itself.
Safety classOf(const AppliedStep &Done);

struct FinishedFix {
  UnitSet &Files;
  const FixOptions &Fix;
  const TargetFacts &Target;
  const Outcome &Measured; ///< Of the final text.
  const FixLog &Log;
  llvm::ArrayRef<ResultsCheck> Results; ///< Of the final text, by instance.
};

/// \p Recorded is null without a replay.
llvm::Expected<Report> reportFix(const FinishedFix &Run, const Sources &Edited,
                                 Replays *Recorded);

/// Replays the final builds afresh for \p Result, and withholds a patch whose
/// output differs or which is slower.
llvm::Error replayFix(const FinishedFix &Run, const Sources &Edited,
                      Replays &Recorded, Report &Result);

} // namespace regtrim
