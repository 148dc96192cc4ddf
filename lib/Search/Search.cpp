#include "regtrim/Search/Search.h"

#include "KernelSearch.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

using Stage = std::optional<Plan> (KernelSearch::*)();

/// Advances all searches together until each has its answer.
static std::map<FunctionId, Plan>
runAll(Bench &Trials, const std::set<FunctionId> &Kernels, Stage Wanted) {
  std::map<FunctionId, Plan> Answers;
  while (Answers.size() < Kernels.size()) {
    for (const FunctionId &Kernel : Kernels)
      if (!Answers.contains(Kernel))
        if (auto Answer = (KernelSearch(Trials, Kernel).*Wanted)())
          Answers[Kernel] = std::move(*Answer);
    Trials.run();
  }
  return Answers;
}

static std::map<FunctionId, AnnotationResult>
bestAnnotations(Bench &Trials, const std::set<FunctionId> &Kernels) {
  std::map<FunctionId, AnnotationResult> Results;
  for (const auto &[Kernel, Steps] :
       runAll(Trials, Kernels, &KernelSearch::bestAnnotation))
    Results[Kernel] = {
        Steps.empty()
            ? ""
            : Trials.describe(Steps, Steps.at(Kernel).back()).Summaries[Kernel],
        Trials[Steps].Result};
  return Results;
}

std::map<FunctionId, AnnotationResult>
searchAnnotations(const Problem &Given, const std::set<FunctionId> &Kernels) {
  Bench Trials(Given);
  return bestAnnotations(Trials, Kernels);
}

static void describeSteps(Bench &Trials, const Plan &Chosen, Round &Into) {
  const Trial &Whole = Trials[Chosen];
  for (const auto &[Id, Rest] : KernelSearch::withoutEachStep(Whole.Steps)) {
    AppliedStep &Described =
        Into.Steps.emplace_back(Trials.describe(Whole.Steps, Id));
    Described.With = Into.Measured;
    // Bounds that another edit relies on have no figures of their own.
    if (Trials.has(Rest) && Trials[Rest].Clean &&
        Trials[Rest].Steps != Whole.Steps)
      Described.Without = Trials[Rest].Result;
  }
}

/// Whether the patches, compiled together, give what each gave in its trial.
static bool holdsUp(const Round &Together, ArrayRef<Plan> Parts,
                    Bench &Trials) {
  const Problem &Given = Trials.Given;
  const Outcome &Measured = Together.Measured;
  if (!Measured.Builds || Measured.Warnings > Given.Baseline.Warnings)
    return false;
  return all_of(enumerate(Given.Instances), [&](const auto &Entry) {
    const auto &[Index, Each] = Entry;
    const Plan *Part = find_if(Parts, [&](const Plan &Steps) {
      return Trials[Steps].Affects.contains(Each.Kernel);
    });
    const Figures &Promised =
        (Part == Parts.end() ? Given.Baseline : Trials[*Part].Result)
            .Kernels[Index];
    const Figures &Got = Measured.Kernels[Index];
    return compare(Promised, Got) != Verdict::Worse &&
           (Given.Wanted.isMetBy(Got) || !Given.Wanted.isMetBy(Promised));
  });
}

Round searchRound(const Problem &Given, const std::set<FunctionId> &Kernels) {
  Bench Trials(Given);
  std::vector<Plan> Parts;
  std::set<FunctionId> Affected, Unsettled;
  for (const auto &[Kernel, Steps] :
       runAll(Trials, Kernels, &KernelSearch::bestPlan)) {
    if (Steps.empty())
      continue;
    Unsettled.insert(Kernel);
    // Two patches that meet in a kernel were not measured together.
    const std::set<FunctionId> &Affects = Trials[Steps].Affects;
    if (any_of(Affects,
               [&](const auto &Each) { return Affected.contains(Each); }))
      continue;
    Affected.insert(Affects.begin(), Affects.end());
    Parts.push_back(Steps);
  }

  Round Result;
  for (;; Parts.pop_back()) {
    Plan Together;
    for (const Plan &Part : Parts)
      Together.insert(Trials[Part].Steps.begin(), Trials[Part].Steps.end());
    Result = Trials.commit(Together);
    if (holdsUp(Result, Parts, Trials))
      break;
  }
  for (const Plan &Part : Parts)
    describeSteps(Trials, Part, Result);
  if (!Parts.empty()) {
    Result.Unsettled = std::move(Unsettled);
    Result.Unsettled.insert(Affected.begin(), Affected.end());
  }
  Result.CompilerOnly = bestAnnotations(Trials, Kernels);
  Result.Refusals =
      refusalsFor(Trials.Book.proposalsAfter({}), Given, Kernels, Given.Passes);
  return Result;
}

} // namespace regtrim
