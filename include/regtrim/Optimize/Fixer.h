// Runs the search with the passes, the compiler and the GPU.
#pragma once

#include "regtrim/Measure/Version.h"
#include "regtrim/Optimize/FixReport.h"
#include "regtrim/Optimize/PatchChecker.h"
#include "regtrim/Passes/Passes.h"

namespace regtrim {

/// Carries the sources from round to round, until a round changes nothing. So
/// the same command on the result changes nothing either.
class Fixer {
public:
  /// With \p Recorded, the aim is the fastest build.
  Fixer(UnitSet &Files, const FixOptions &Fix, std::vector<Step> Passes,
        Replays *Recorded);

  /// Searches for a patch or, under --force, applies every pass.
  void run();
  /// Applies the default variant of \p Pass to one function.
  void forceOn(const FunctionId &Function, const std::string &Pass);
  /// Only finds the best annotations, and edits nothing.
  void sweep();

  /// What the passes with these \p Names offer for the files on disk.
  Proposals offersFor(const std::set<FunctionId> &Functions,
                      llvm::ArrayRef<std::string> Names) const;

  /// Holds the finished patch to the checks that its rounds left out, and
  /// reports it.
  llvm::Expected<Report> finish();
  /// Every replayed figure in it is from a run that chose nothing.
  llvm::Expected<Report> report();

private:
  void search();
  void searchUntilSettled(std::set<FunctionId> Pending);
  void findSpillFreeCaps();
  void force();
  void forcePasses(bool VetsEachStep);
  std::vector<ResultsCheck> checkResults(const Round &Next);
  std::map<FunctionId, PatchObjection>
  vet(const Round &Next,
      llvm::function_ref<bool(const ResultsCheck &)> Accepts);
  /// Every file that differs from the one on disk, once \p More is applied.
  Sources editedFiles(Sources More = {}) const;
  /// Those that have something to gain.
  std::set<FunctionId> worthSearching(std::set<FunctionId> Kernels) const;
  void noteWithheld(const std::set<FunctionId> &Kernels);
  Proposals withoutWithheld(Proposals Offers);
  std::vector<Outcome> evaluate(llvm::ArrayRef<Variant> Variants);
  /// Adds what \p Edits and earlier rounds have done to the launches.
  void addLaunchChanges(const Variant &Edits, Outcome &Built) const;
  bool needsBudget(const Pass &Each) const;
  /// Whether a search of \p Kernels has a way to judge \p Each.
  bool isTriedOn(const std::set<FunctionId> &Kernels, const Pass &Each) const;
  void addPasses(const std::set<FunctionId> &Kernels, Problem &To) const;
  /// For each of \p Kernels, the number of one unit that compiles it.
  std::set<size_t> homesOf(std::set<FunctionId> Kernels) const;
  Problem problem(const std::set<FunctionId> &Kernels);
  /// One in which only \p Functions may be edited.
  Problem problem(const std::set<FunctionId> &Kernels,
                  const std::set<FunctionId> &Functions);
  /// Returns whether the round changed anything.
  bool accept(Round Next, bool KeepRefusals);

  UnitSet &Files;
  const FixOptions &Fix;
  const std::vector<Step> Passes;
  Replays *const Recorded;
  std::set<FunctionId> Selected;
  PatchChecker Checker;

  Sources Current;
  Outcome Measured;
  TargetFacts Target;
  std::optional<Proposals> OfCurrent;
  FixLog Log;
  std::mutex RefusalsLock; ///< For Log, during a round.
};

/// Measures as measureOriginal does. Under --sweep it also times each kernel
/// with every cap, and reports the fastest.
llvm::Expected<MeasuredVersion> measureAndSweep(std::unique_ptr<CodeBase> Base);

/// Divides the selected kernels into groups that cannot affect each other, and
/// gathers the patches of all. Unless \p Broken says to fail, a
/// group that fails is listed in Report::Skipped.
llvm::Expected<Report> fixInGroups(const CodeBase &Base, const FixOptions &Fix,
                                   const std::vector<Step> &Passes,
                                   BrokenFiles Broken);

} // namespace regtrim
