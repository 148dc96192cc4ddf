#include "regtrim/Search/Search.h"

#include "KernelSearch.h"
#include "TimedSearch.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

/// A search for each kernel. They advance together, and so share compiles.
template <typename Search> class Searches {
public:
  Searches(Bench &Trials, const std::set<FunctionId> &Kernels, CapChoice Choice)
      : Trials(Trials) {
    for (const FunctionId &Kernel : Kernels)
      Each.try_emplace(Kernel, Trials, Kernel, Choice);
  }

  std::map<FunctionId, Plan> run(std::optional<Plan> (Search::*Stage)()) {
    std::map<FunctionId, Plan> Answers;
    while (Answers.size() < Each.size()) {
      for (auto &[Kernel, Own] : Each)
        if (!Answers.contains(Kernel))
          if (auto Answer = (Own.*Stage)())
            Answers[Kernel] = std::move(*Answer);
      Trials.run();
    }
    return Answers;
  }

  std::map<FunctionId, Search> Each;

private:
  Bench &Trials;
};

template <typename Search>
std::map<FunctionId, AnnotationResult>
bestAnnotations(Bench &Trials, const std::set<FunctionId> &Kernels) {
  std::map<FunctionId, AnnotationResult> Results;
  for (const auto &[Kernel, Steps] :
       Searches<Search>(Trials, Kernels, CapChoice::Any)
           .run(&Search::bestAnnotation)) {
    AppliedStep Cap = Steps.empty()
                          ? AppliedStep()
                          : Trials.describe(Steps, Steps.at(Kernel).back());
    Results[Kernel] = {Cap.Summaries[Kernel], Trials[Steps].Result, Cap.Class};
  }
  return Results;
}

} // namespace

std::map<FunctionId, AnnotationResult>
searchAnnotations(const Problem &Given, const std::set<FunctionId> &Kernels) {
  Bench Trials(Given);
  return Given.Replay ? bestAnnotations<TimedSearch>(Trials, Kernels)
                      : bestAnnotations<KernelSearch>(Trials, Kernels);
}

static void describeSteps(Bench &Trials, const Plan &Chosen, Round &Into) {
  const Trial &Whole = Trials[Chosen];
  const auto Reduced = withoutEachStep(Whole.Steps);
  if (!Trials.hasExactly(to_vector_of<Plan>(make_second_range(Reduced))))
    Trials.run();
  for (const auto &[Id, Rest] : Reduced) {
    AppliedStep &Described =
        Into.Steps.emplace_back(Trials.describe(Whole.Steps, Id));
    Described.With = Into.Measured;
    // Bounds that another edit relies on have no figures of their own.
    if (Trials[Rest].Clean && Trials[Rest].Steps != Whole.Steps)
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
           (Given.Wanted.of(Each).isMetBy(Got) ||
            !Given.Wanted.of(Each).isMetBy(Promised)) &&
           (Parts.empty() || !Given.Replay || !Each.RecordedShare ||
            Given.Replay(Index, Got, {}).Output.isSame());
  });
}

/// Makes one patch of as many of the kernels' plans as hold up together.
static Round joinPlans(Bench &Trials, const std::map<FunctionId, Plan> &Plans) {
  std::vector<Plan> Parts;
  std::vector<FunctionId> Owners;
  std::set<FunctionId> Affected, Unsettled;
  for (const auto &[Kernel, Steps] : Plans) {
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
    Owners.push_back(Kernel);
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
  if (Parts.empty())
    return Result;
  Result.Unsettled = std::move(Unsettled);
  // Timing a patched kernel's variants again would find only noise.
  if (Trials.Given.Replay)
    for (const FunctionId &Kernel : ArrayRef(Owners).take_front(Parts.size()))
      Result.Unsettled.erase(Kernel);
  else
    Result.Unsettled.insert(Affected.begin(), Affected.end());
  return Result;
}

static Round searchUntimed(Bench &Trials, const std::set<FunctionId> &Kernels) {
  Searches<KernelSearch> All(Trials, Kernels, CapChoice::Allowed);
  Round Result = joinPlans(Trials, All.run(&KernelSearch::bestPlan));
  Result.CompilerOnly = bestAnnotations<KernelSearch>(Trials, Kernels);
  return Result;
}

static Round searchTimed(Bench &Trials, const std::set<FunctionId> &Kernels) {
  Searches<TimedSearch> All(Trials, Kernels, CapChoice::Allowed);
  const std::map<FunctionId, Plan> Plans = All.run(&TimedSearch::bestPlan);
  Round Result = joinPlans(Trials, Plans);
  Result.CompilerOnly = bestAnnotations<TimedSearch>(Trials, Kernels);
  for (auto &[Kernel, Own] : All.Each)
    if (const std::optional<Plan> Missed = Own.nearMiss(Plans.at(Kernel))) {
      if (!Trials.hasExactly(*Missed))
        Trials.run();
      const Trial &Tried = Trials[*Missed];
      if (!Tried.Clean)
        continue;
      NearMiss &Entry = Result.NearMisses[Kernel] = {
          Trials.Book.draftOf(Tried.Steps).text(), Tried.Result};
      for (const auto &[Id, Rest] : withoutEachStep(Tried.Steps))
        Entry.Summary += (Entry.Summary.empty() ? "" : "; ") +
                         Trials.describe(Tried.Steps, Id).Summaries[Kernel];
    }
  return Result;
}

Round searchRound(const Problem &Given, const std::set<FunctionId> &Kernels) {
  Bench Trials(Given);
  Round Result = (Given.Replay ? searchTimed : searchUntimed)(Trials, Kernels);
  Result.CandidatesJudged = Trials.size() - 1;
  Result.Refusals =
      refusalsFor(Trials.Book.proposalsAfter({}), Given, Kernels, Given.Passes);
  return Result;
}

} // namespace regtrim
