// Chooses which of the passes' candidates go into the patch.
#pragma once

#include "regtrim/Search/Problem.h"

namespace regtrim {

/// One step of the patch, measured.
struct AppliedStep {
  Step Id;
  /// For each kernel that runs an edited function.
  std::map<FunctionId, std::string> Summaries;
  std::optional<Outcome> Without;
  Outcome With;
  /// It takes the place of what its pass wrote before.
  bool Replaces = false;
  Safety Class = Safety::Safe; ///< The least that one of its edits promises.
};

struct AnnotationResult {
  std::string Summary; ///< Empty if no annotation helps.
  Outcome Result;
  Safety Class = Safety::Safe; ///< It need not be one that is allowed.
};

/// Why a search without a timing did not take a build.
enum class Obstacle : char {
  OutOfReach, ///< It falls short of the budget, or of the next step.
  Spills,
  Stack,
  LostOccupancy,
  Harm,       ///< To a launch or to another kernel.
  UntimedCap, ///< The kernel has half its occupancy, and a cap is all it takes.
  Uncounted,  ///< What it executes could not be counted.
  AddedWork,
  Size ///< Its gain does not pay for a patch so large or so contrived.
};

/// A compiled build that is not the patch.
struct Miss {
  std::string Summary;
  Outcome Result;
  Obstacle Why = Obstacle::OutOfReach;
  /// Were its spills accepted, it would still take a budget to choose it.
  bool NeedsBudget = false;
  /// Its cap has room for the largest block, and so is tighter than was wanted.
  bool IsCappedForLargestBlock = false;
};

/// As Alternatives has them.
struct Misses {
  std::optional<Miss> Nearest, SpillFree, CapAlone;
  /// The reason, if the kernel can be given no cap.
  std::string WhyNoCap;
};

/// A patch that would have won on time, but for its output.
struct WrongOutput {
  Sources Edited;
  Outcome Result;
  std::string Summary;
};

/// One set of edits to Problem::Base.
struct Round {
  Sources Edited;
  Outcome Measured; ///< From compiling exactly that text.
  std::vector<AppliedStep> Steps;
  std::vector<Refusal> Refusals;
  /// Kernels that changed, or whose patch had to wait for another's.
  std::set<FunctionId> SearchAgain;
  std::map<FunctionId, AnnotationResult> CompilerOnly;
  std::map<FunctionId, WrongOutput> FasterButWrong;
  std::map<FunctionId, Misses> Missed;
  std::map<FunctionId, std::string> Notes;
  size_t CandidatesJudged = 0;
};

/// Finds for each of \p Kernels the smallest patch that best serves the aim.
/// Without a replay, the result does not depend on Problem::Jobs.
Round searchRound(const Problem &Given, const std::set<FunctionId> &Kernels);

/// The best of the compiler alone is shown even where it needs an `--allow`.
enum class CapChoice : char { Allowed, Any };

/// Only the best annotation for each of \p Kernels.
std::map<FunctionId, AnnotationResult>
searchAnnotations(const Problem &Given, const std::set<FunctionId> &Kernels,
                  CapChoice Choice);

/// Applies \p Forced wherever it is legal in what \p Kernels run, whatever it
/// measures. An empty variant means each function's default.
Round forceStep(const Problem &Given, const std::set<FunctionId> &Kernels,
                const Step &Forced);

} // namespace regtrim
