// Runs the searches of all kernels in step, and joins their plans in one patch.
#include "regtrim/Search/Search.h"

#include "FindMisses.h"
#include "PinPlans.h"

using namespace llvm;

namespace regtrim {
namespace {

/// A search for each kernel. They advance together, and so share compiles.
class Searches {
public:
  Searches(PlanEvaluator &Trials, const std::set<FunctionId> &Kernels,
           CapChoice Choice)
      : Trials(Trials) {
    const auto NewObjective =
        Trials.Given.Replay ? speedObjective : occupancyObjective;
    for (const FunctionId &Kernel : Kernels) {
      Spaces.try_emplace(Kernel, Trials, Kernel, Choice);
      Objectives[Kernel] = NewObjective(Trials, Kernel);
    }
  }

  std::map<FunctionId, Plan> run(std::optional<Plan> (KernelSearch::*Find)()
                                     const) {
    std::map<FunctionId, Plan> Answers;
    while (Answers.size() < Spaces.size()) {
      for (const FunctionId &Kernel : make_first_range(Spaces))
        if (!Answers.contains(Kernel))
          if (auto Answer = (of(Kernel).*Find)())
            Answers[Kernel] = std::move(*Answer);
      Trials.run();
    }
    return Answers;
  }

  KernelSearch of(const FunctionId &Kernel) const {
    return {Trials, Spaces.at(Kernel), *Objectives.at(Kernel)};
  }

  std::map<FunctionId, std::unique_ptr<Objective>> Objectives;
  /// The plans that the check of results has ruled out, the best first.
  std::map<FunctionId, std::vector<Score>> Lost;

private:
  PlanEvaluator &Trials;
  std::map<FunctionId, PlanSpace> Spaces;
};

std::map<FunctionId, AnnotationResult>
bestAnnotations(PlanEvaluator &Trials, const std::set<FunctionId> &Kernels,
                CapChoice Choice) {
  std::map<FunctionId, AnnotationResult> Results;
  for (const auto &[Kernel, Steps] :
       Searches(Trials, Kernels, Choice).run(&KernelSearch::bestAnnotation)) {
    AppliedStep Cap = Steps.empty()
                          ? AppliedStep()
                          : Trials.describe(Steps, Steps.at(Kernel).back());
    Results[Kernel] = {Cap.Summaries[Kernel], Trials[Steps].Result, Cap.Class};
  }
  return Results;
}

void describeSteps(PlanEvaluator &Trials, const Plan &Chosen, Round &Into) {
  const Plan &Whole = Trials[Chosen].Steps;
  Plans Reduced;
  for (const Step &Id : stepsOf(Whole))
    Reduced.push_back(without(Whole, Id));
  Trials.compileNow(Reduced);
  for (const auto [Id, Rest] : zip(stepsOf(Whole), Reduced)) {
    AppliedStep &Described =
        Into.Steps.emplace_back(Trials.describe(Whole, Id));
    Described.With = Into.Measured;
    // Bounds that another edit relies on have no figures of their own.
    if (Trials[Rest].Clean && Trials[Rest].Steps != Whole)
      Described.Without = Trials[Rest].Result;
  }
}

/// Whether the patches, compiled together, give what each gave in its trial.
bool holdsUp(const Round &Together, ArrayRef<Plan> Parts,
             PlanEvaluator &Trials) {
  const Problem &Given = Trials.Given;
  const Outcome &Measured = Together.Measured;
  if (!Given.isClean(Measured))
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
            Given.admits(Given.Replay(Index, Got, {}).Output));
  });
}

/// Makes one patch of as many of the kernels' plans as hold up together.
Round joinPlans(PlanEvaluator &Trials,
                const std::map<FunctionId, Plan> &Chosen) {
  Plans Parts;
  std::vector<FunctionId> Owners;
  std::set<FunctionId> Affected, SearchAgain;
  for (const auto &[Kernel, Steps] : Chosen) {
    if (Steps.empty())
      continue;
    SearchAgain.insert(Kernel);
    // Two patches that meet in a kernel were not measured together.
    const std::set<FunctionId> &Affects = Trials[Steps].Affects;
    if (any_of(Affects,
               [&](const auto &Each) { return Affected.contains(Each); }))
      continue;
    assert(!Trials[Steps].IsScreened && "only compiled plans are chosen");
    Affected.insert(Affects.begin(), Affects.end());
    Parts.push_back(Steps);
    Owners.push_back(Kernel);
  }

  Round Result;
  for (;; Parts.pop_back()) {
    Plan Together;
    for (const Plan &Part : Parts)
      Together.insert(Trials[Part].Steps.begin(), Trials[Part].Steps.end());
    Result = Trials.toRound(Together);
    if (holdsUp(Result, Parts, Trials))
      break;
  }
  for (const Plan &Part : Parts)
    describeSteps(Trials, Part, Result);
  if (Parts.empty())
    return Result;
  Result.SearchAgain = std::move(SearchAgain);
  // Timing a patched kernel's variants again would find only noise.
  if (Trials.Given.Replay)
    for (const FunctionId &Kernel : ArrayRef(Owners).take_front(Parts.size()))
      Result.SearchAgain.erase(Kernel);
  else
    Result.SearchAgain.insert(Affected.begin(), Affected.end());
  return Result;
}

/// Rules out the plans that the check of \p Joined objects to, if there are
/// any.
bool ruleOutPlans(const Round &Joined, const std::map<FunctionId, Plan> &Chosen,
                  PlanEvaluator &Trials, Searches &All) {
  if (!Trials.Given.Vet || Joined.Edited.empty())
    return false;
  const auto Objections = Trials.Given.Vet(Joined);
  std::map<FunctionId, PatchObjection> Blamed;
  for (const auto &[Victim, Why] : Objections) {
    auto Affects = [&](const auto &Each) {
      return Trials[Each.second].Affects.contains(Victim);
    };
    // An edit can change the code of a kernel that does not run it.
    const bool IsBystander = none_of(Chosen, Affects);
    const auto Culprit = find_if(Chosen, [&](const auto &Each) {
      return IsBystander ? !Each.second.empty() : Affects(Each);
    });
    Blamed.try_emplace(Culprit->first, Why);
  }
  for (const auto &[Kernel, Why] : Blamed) {
    All.Lost[Kernel].push_back(
        All.Objectives[Kernel]->score(Chosen.at(Kernel), Precision::Thorough));
    Trials.ruleOut(Kernel, Chosen.at(Kernel), Why);
    All.Objectives[Kernel]->forgetLeader();
  }
  return !Blamed.empty();
}

void addWrongOutput(PlanEvaluator &Trials, const FunctionId &Kernel,
                    const Plan &Faster, Round &Into) {
  Trials.compileNow(Faster);
  if (const Trial &Tried = Trials[Faster]; Tried.Clean)
    Into.FasterButWrong[Kernel] = {
        Trials.Rewrites.draftOf(Tried.Steps).finishedText(), Tried.Result,
        Trials.summarise(Faster, Kernel)};
}

std::map<FunctionId, Plan> choosePlans(PlanEvaluator &Trials, Searches &All) {
  // A miss is compiled to be shown, and may then turn out to be no miss.
  for (int Left = 2;; --Left) {
    std::map<FunctionId, Plan> Chosen = All.run(&KernelSearch::bestPlan);
    bool IsSettled = true;
    for (auto &[Kernel, Steps] : Chosen) {
      if (!Trials[Steps].Clean)
        Steps.clear();
      if (Trials.Given.Replay)
        continue;
      Steps = bestOfMisses(All.of(Kernel), Steps);
      if (Left && !Trials.Given.Wanted.isOutOfTime())
        IsSettled &= areMissesCompiled(All.of(Kernel), Steps);
    }
    if (IsSettled)
      return Chosen;
    Trials.run();
  }
}

} // namespace

std::map<FunctionId, AnnotationResult>
searchAnnotations(const Problem &Given, const std::set<FunctionId> &Kernels,
                  CapChoice Choice) {
  PlanEvaluator Trials(Given);
  return bestAnnotations(Trials, Kernels, Choice);
}

Round searchRound(const Problem &Given, const std::set<FunctionId> &Kernels) {
  PlanEvaluator Trials(Given);
  Searches All(Trials, Kernels, CapChoice::Allowed);
  // The compiler's best is shown whatever it does to the results.
  const auto CompilerOnly = bestAnnotations(Trials, Kernels, CapChoice::Any);
  std::map<FunctionId, Plan> Chosen;
  Round Result;
  do {
    Chosen = choosePlans(Trials, All);
    Result = joinPlans(Trials, Chosen);
  } while (ruleOutPlans(Result, Chosen, Trials, All));
  for (const auto &[Kernel, By] : All.Objectives)
    offerPinnedPlans(Trials, *By, Chosen.at(Kernel), All.Lost[Kernel],
                     [&](const Plan &Pinned) {
                       std::map<FunctionId, Plan> Better = Chosen;
                       Better[Kernel] = Pinned;
                       Round Joined = joinPlans(Trials, Better);
                       if (!Given.Vet(Joined).empty())
                         return false;
                       Chosen = std::move(Better);
                       Result = std::move(Joined);
                       return true;
                     });
  Result.CompilerOnly = CompilerOnly;
  for (const auto &[Kernel, Steps] : Chosen) {
    if (!Given.Replay) {
      Result.Missed[Kernel] = findMisses(All.of(Kernel), Steps);
      continue;
    }
    Result.Missed[Kernel].WhyNoCap = whyNoCap(All.of(Kernel));
    if (const auto Faster = All.Objectives[Kernel]->fasterButWrong(Steps))
      addWrongOutput(Trials, Kernel, *Faster, Result);
  }
  Result.CandidatesJudged = Trials.size() - 1;
  Result.Refusals = Trials.Rewrites.refusalsFor(Kernels, Given.Passes);
  return Result;
}

} // namespace regtrim
