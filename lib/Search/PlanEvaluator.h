// Compiles plans and remembers their figures.
#pragma once

#include "RewriteCache.h"
#include "regtrim/Search/Search.h"

namespace regtrim {

/// A plan, and what measuring it gave.
struct Trial {
  /// With the launch bounds that its edits need.
  Plan Steps;
  std::set<FunctionId> Affects; ///< Kernels.
  unsigned ChangedLines = 0;
  double Price = 0; ///< Of its rewrites, as priceOf() gives it.
  bool HasRewrite = false, HasCap = false;
  bool IsCounted = false; ///< One of its passes is.
  Outcome Result;
  /// It builds, with no new warning.
  bool Clean = false;
  /// Its cap was tried with ptxas alone, or its rewrite as a copy or without
  /// being confirmed. The figures serve to choose, and must not be shown.
  bool IsScreened = false;
  bool IsConfirmed = true; ///< Its text is that of PlanEvaluator::Rewrites.
};

/// What a build executes, and the figures of that build.
struct CountedBuild {
  const Outcome &Built;
  const ExecutedWork &Executed;
};

enum class Precision : char {
  Rough,   ///< Enough to rank a plan, which may have been only screened.
  Thorough ///< Enough to choose it. The plan must have been compiled.
};

/// Measures plans. Rewrites are screened many to a compile, and plans that
/// differ only in their cap share all of it but ptxas.
class PlanEvaluator {
public:
  explicit PlanEvaluator(const Problem &Given)
      : Given(Given), Rewrites(Given, RewriteCache::Confirmation::Done),
        Unconfirmed(Given, RewriteCache::Confirmation::Skipped) {}

  /// Whether all of \p Wanted are measured. Those that are not are queued.
  bool isMeasured(llvm::ArrayRef<Plan> Wanted) {
    return request(Wanted, Precision::Rough);
  }
  /// The same for compiling them, which replaces what screening gave.
  bool isCompiled(llvm::ArrayRef<Plan> Wanted) {
    return request(Wanted, Precision::Thorough);
  }
  size_t size() const { return Trials.size(); }
  const std::map<Plan, Trial> &all() const { return Trials; }
  const Trial &operator[](const Plan &Steps) const {
    assert(Trials.contains(Steps) && "the plan must have been measured");
    return Trials.at(Steps);
  }
  /// Measures what is queued. Past the deadline, what isCompiled() did not ask
  /// for counts as not building.
  void run();
  /// Compiles those of \p Wanted that are not yet compiled.
  void compileNow(llvm::ArrayRef<Plan> Wanted);

  /// Counts what the build of \p Steps executes or, if its cap was only
  /// screened, the build without the cap.
  CountedBuild count(const Plan &Steps);

  /// From now on \p Steps, the plan of \p Kernel, counts as not building under
  /// any cap. After a few such, so does every rewrite, and then every cap.
  void ruleOut(const FunctionId &Kernel, const Plan &Steps, PatchObjection Why);

  /// Compiles the text of \p Steps with nothing else, as a round.
  Round toRound(const Plan &Steps);
  /// What \p Id of \p Steps did, without figures.
  AppliedStep describe(const Plan &Steps, const Step &Id);
  /// What all of \p Steps did to \p Kernel.
  std::string summarise(const Plan &Steps, const FunctionId &Kernel);

  const Problem &Given;
  RewriteCache Rewrites;

private:
  bool request(llvm::ArrayRef<Plan> Wanted, Precision How);
  const Candidate *capToScreen(const Plan &Steps, FunctionId &Kernel);
  /// Returns those that could not be screened.
  Plans screen(llvm::ArrayRef<Plan> Wanted);
  /// Returns those that change some kernel.
  std::vector<Trial *> draft(llvm::ArrayRef<Plan> Wanted, Precision How);
  /// Returns those that could not be screened.
  std::vector<Trial *> screenRewrites(std::vector<Trial *> Drafted);
  void compile(llvm::ArrayRef<Trial *> Drafted, Precision How);
  /// Only what is needed in earnest is measured past the deadline.
  bool isTooLateFor(Precision How) const {
    return How == Precision::Rough && Given.Wanted.isOutOfTime();
  }
  void measure(llvm::ArrayRef<std::vector<Trial *>> Batches);
  RewriteCache &textsOf(const Trial &Tried) {
    return Tried.IsConfirmed ? Rewrites : Unconfirmed;
  }

  Plan rewritesOf(Plan Steps);
  void weigh(const Plan &Steps, Trial &Into);
  void applyObjections();

  RewriteCache Unconfirmed;
  std::set<Plan> RuledOut;
  struct Objections {
    size_t ToRewrites = 0, ToCaps = 0;
  };
  std::map<FunctionId, Objections> ObjectionsTo;
  std::map<Plan, Trial> Trials;
  std::map<Plan, ExecutedWork> Counted;
  Plans Queue, ToCompile;
};

} // namespace regtrim
