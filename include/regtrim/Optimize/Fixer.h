#pragma once

#include "regtrim/Measure/Replays.h"
#include "regtrim/Optimize/FixReport.h"

namespace regtrim {

/// Carries the sources from round to round, until a round changes nothing. So
/// the same command on the result changes nothing either.
class Fixer {
public:
  /// With \p Recorded, the aim is the fastest build.
  Fixer(Project &Files, const FixOptions &Fix, std::vector<Step> Passes,
        Replays *Recorded);

  void search();
  void force();
  /// Applies the default variant of \p Pass to one function.
  void forceOn(const FunctionId &Function, const std::string &Pass);
  /// Only finds the best annotations, and edits nothing.
  void sweep();

  /// The device code has been compiled as it stands; this adds the host side.
  llvm::Error confirm();
  /// Every replayed figure in it is from a run that chose nothing.
  llvm::Expected<Report> report() const;

  /// Every file that differs from the one on disk, once \p More is applied.
  Sources editedFiles(Sources More = {}) const;

private:
  std::set<FunctionId> withCaps(std::set<FunctionId> Kernels) const;
  void noteWithheld(const std::set<FunctionId> &Kernels);
  std::vector<Outcome> evaluate(llvm::ArrayRef<Variant> Variants);
  Problem problem(const std::set<FunctionId> &Kernels);
  /// Returns whether the round changed anything.
  bool accept(Round Next, bool KeepRefusals);
  llvm::Error confirmUnit(const Unit &Source, const Sources &Edited);

  Project &Files;
  const FixOptions &Fix;
  const std::vector<Step> Passes;
  Replays *const Recorded;
  std::set<FunctionId> Selected;

  Sources Current;
  Outcome Measured;
  TargetFacts Target;
  std::optional<Proposals> OfCurrent;
  FixLog Log;
  std::mutex RefusalsLock; ///< For Log, during a round.
};

} // namespace regtrim
