#include "KernelSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

KernelSearch::KernelSearch(Bench &Trials, FunctionId Id)
    : Trials(Trials), Given(Trials.Given), Kernel(std::move(Id)),
      Levels(Given.Target.Kernels.at(Kernel).Caps) {
  constexpr unsigned SmallestHelper = 60;
  for (const FunctionId &Function : Given.Index.Kernels.at(Kernel).Reaches)
    if (Function == Kernel ||
        Given.Index.Functions.at(Function).Tokens >= SmallestHelper)
      Bodies.push_back(Function);
  MayAnnotate = any_of(offersFor(Trials.Book.proposalsAfter({}), Kernel),
                       [&](const Candidate &Offer) {
                         return Offer.IsAnnotation &&
                                is_contained(Given.Passes, Offer.Id.Pass);
                       });
}

/// Growth counts from the code without an earlier split, or every run could
/// add its share.
std::optional<Judge> KernelSearch::makeJudge() {
  Plan Undone;
  for (const FunctionId &Function : Bodies)
    for (const Candidate &Offer :
         offersFor(Trials.Book.proposalsAfter({}), Function))
      if (Offer.Undoes)
        Undone[Function].push_back(Offer.Id);
  if (!Trials.has({Plan(), Undone}))
    return std::nullopt;
  return Judge(Given, Kernel,
               Trials[Trials[Undone].Clean ? Undone : Plan()].Result);
}

std::vector<Step> KernelSearch::capsAt(int Level) const {
  std::vector<Step> Caps;
  for (const Candidate &Offer :
       offersFor(Trials.Book.proposalsAfter({}), Kernel))
    if (Offer.RegisterCap == Level)
      Caps.push_back(Offer.Id);
  return Caps;
}

/// Each rewrite under each cap, nearest to the aim first. An unnamed cap is
/// none.
std::optional<KernelSearch::Attempts>
KernelSearch::attempt(const Field &Rewrites, ArrayRef<Step> Caps,
                      const Judge &By) {
  Field Plans;
  for (const Plan &Rewrite : Rewrites)
    for (const Step &Cap : Caps) {
      Plan &Capped = Plans.emplace_back(Rewrite);
      if (!Cap.Pass.empty())
        Capped[Kernel].push_back(Cap);
    }
  if (!Trials.has(Plans))
    return std::nullopt;
  Attempts Tried;
  for (const auto [Index, Capped] : enumerate(Plans))
    Tried.push_back(
        {Rewrites[Index / Caps.size()], By.score(Capped, Trials[Capped])});
  stable_sort(Tried, [](const Attempt &A, const Attempt &B) {
    return Judge::isCloser(A.Scored, B.Scored);
  });
  return Tried;
}

std::optional<Plan> KernelSearch::bestAnnotation() {
  const std::optional<Judge> By = makeJudge();
  if (!By)
    return std::nullopt;
  Score Best = By->score({}, Trials[{}]);
  const int Registers = Best.Registers;
  // Spills are not monotone in the cap, so look past the first miss.
  int Misses = 0;
  for (const int Level : Levels) {
    const auto Tried = attempt({Plan()}, capsAt(Level), *By);
    if (!Tried)
      return std::nullopt;
    Misses += Level < Registers;
    for (const Attempt &Each : *Tried) {
      const bool Nearer =
          !By->isAcceptable(Best) && Each.Scored.Harmless &&
          Each.Scored.MeetsBudget &&
          (!Best.MeetsBudget || Each.Scored.Spills < Best.Spills);
      if (Nearer || By->isPreferable(Each.Scored, Best)) {
        Best = Each.Scored;
        Misses = 0;
      }
    }
    if (Misses == 2)
      break;
  }
  return Best.Steps;
}

/// Every variant of every pass on its own: in the functions that only this
/// kernel runs, and also in those that it shares.
KernelSearch::Field KernelSearch::singleRewrites() {
  std::map<Recipe, std::pair<Plan, Plan>> Variants;
  for (const FunctionId &Function : Bodies) {
    auto Add = [&](const Recipe &Steps) {
      auto &[Private, All] = Variants[{Steps.back()}];
      All[Function] = Steps;
      if (Given.Index.Functions.at(Function).Kernels.size() == 1)
        Private[Function] = Steps;
    };
    for (const Candidate &Offer :
         offersFor(Trials.Book.proposalsAfter({}), Function)) {
      if (Offer.IsAnnotation || !is_contained(Given.Passes, Offer.Id.Pass))
        continue;
      Add({Offer.Id});
      if (Offer.Undoes)
        for (const Candidate &Anew :
             offersFor(Trials.Book.proposalsAfter({Offer.Id}), Function))
          if (Anew.Id.Pass == Offer.Id.Pass)
            Add({Offer.Id, Anew.Id});
    }
  }
  Field Singles;
  // Variants often coincide.
  std::set<std::vector<std::vector<Edit>>> Seen;
  for (const auto &[Private, All] : make_second_range(Variants))
    for (const Plan &Single : {Private, All}) {
      std::vector<std::vector<Edit>> Edits;
      for (const auto &[Function, Steps] : Single)
        for (const Candidate &Offer : offersFor(
                 Trials.Book.proposalsAfter({Steps.begin(), Steps.end() - 1}),
                 Function))
          if (Offer.Id == Steps.back())
            Edits.push_back(Offer.Edits);
      if (!Single.empty() && Seen.insert(std::move(Edits)).second)
        Singles.push_back(Single);
    }
  return Singles;
}

static bool usesPassOf(const Plan &Steps, const Plan &Single) {
  const std::string &Pass = Single.begin()->second.back().Pass;
  return any_of(make_second_range(Steps), [&](const Recipe &Own) {
    return any_of(Own, [&](const Step &Each) { return Each.Pass == Pass; });
  });
}

Plan KernelSearch::merge(Plan Into, const Plan &Other) const {
  for (const auto &[Function, Steps] : Other) {
    Recipe &Own = Into[Function];
    append_range(Own, Steps);
    stable_sort(Own, [&](const Step &A, const Step &B) {
      return find(Given.Passes, A.Pass) < find(Given.Passes, B.Pass);
    });
  }
  return Into;
}

/// The attempts at one level that beat \p Best. Effort rises only while there
/// is none: the leading rewrite, then the rest, then other kinds of cap, then
/// combinations.
std::optional<KernelSearch::Attempts> KernelSearch::race(const Field &Rewrites,
                                                         int Level,
                                                         const Score &Best,
                                                         const Judge &By) {
  std::vector<Step> Caps = MayAnnotate ? capsAt(Level) : std::vector<Step>();
  // The kernel may have this very cap already, so that none is on offer.
  if (Caps.empty() || Level >= Best.Registers)
    Caps.insert(Caps.begin(), Step());
  Attempts Winners;
  auto Try = [&](const Field &Entrants, ArrayRef<Step> With) {
    auto Tried = attempt(Entrants, With, By);
    for (const Attempt &Each : Tried.value_or(Attempts()))
      if (By.beats(Each.Scored, Best))
        Winners.push_back(Each);
    return Tried;
  };

  const bool IsFirst = Partners.empty();
  if (!IsFirst && !Try({Rewrites.front()}, Caps.front()))
    return std::nullopt;
  if (!Winners.empty()) {
    for (const Plan &Untried : drop_begin(Rewrites))
      Winners.push_back({Untried, {}});
    return Winners;
  }

  Field Entrants = Rewrites;
  constexpr int MostCombined = 3;
  std::optional<Score> Nearest;
  for (int Depth = 0; Depth < MostCombined && !Entrants.empty(); ++Depth) {
    const auto Plain = Try({Plan()}, Caps.front());
    const auto Tried = Try(Entrants, Caps.front());
    if (!Plain || !Tried)
      return std::nullopt;
    const Score &Unaided = Plain->front().Scored;
    for (const Attempt &Each : *Tried)
      if (IsFirst && !Depth && Each.Scored.Harmless &&
          std::pair(Each.Scored.Spills, Each.Scored.Registers) <
              std::pair(Unaided.Spills, Unaided.Registers) &&
          none_of(Partners, [&](const Plan &Other) {
            return usesPassOf(Other, Each.Rewrite);
          }))
        Partners.push_back(Each.Rewrite);

    Field Closest;
    for (const Attempt &Each : ArrayRef(*Tried).take_front(2))
      Closest.push_back(Each.Rewrite);
    if (Winners.empty() && !Try(Closest, ArrayRef(Caps).drop_front()))
      return std::nullopt;
    if (!Winners.empty() ||
        (Nearest && !Judge::isCloser(Tried->front().Scored, *Nearest)))
      break;
    Nearest = Tried->front().Scored;
    Entrants.clear();
    for (const Plan &Partner : Partners)
      if (!usesPassOf(Closest.front(), Partner))
        Entrants.push_back(merge(Closest.front(), Partner));
  }
  stable_sort(Winners, [](const Attempt &A, const Attempt &B) {
    return A.Scored.ChangedLines < B.Scored.ChangedLines;
  });
  return Winners;
}

std::vector<std::pair<Step, Plan>>
KernelSearch::withoutEachStep(const Plan &Steps) {
  std::vector<std::pair<Step, Plan>> Reduced;
  for (const Recipe &Own : make_second_range(Steps))
    for (const Step &Id : Own) {
      if (is_contained(make_first_range(Reduced), Id))
        continue;
      Plan Rest = Steps;
      for (Recipe &Each : make_second_range(Rest))
        erase(Each, Id);
      std::erase_if(Rest,
                    [](const auto &Entry) { return Entry.second.empty(); });
      Reduced.emplace_back(Id, std::move(Rest));
    }
  return Reduced;
}

/// Drops steps and helpers for as long as the result is as good.
std::optional<Plan> KernelSearch::minimise(Score Best, const Judge &By) {
  while (true) {
    Field Smaller;
    append_range(Smaller, make_second_range(withoutEachStep(Best.Steps)));
    for (const FunctionId &Function : make_first_range(Best.Steps)) {
      if (Best.Steps.size() == 1)
        break;
      // The kernel keeps its cap.
      Plan &Rest = Smaller.emplace_back(Best.Steps);
      erase_if(Rest[Function], [&](const Step &Each) {
        return none_of(Levels, [&](int Level) {
          return is_contained(capsAt(Level), Each);
        });
      });
      if (Rest[Function].empty())
        Rest.erase(Function);
    }
    erase(Smaller, Best.Steps);
    const auto Tried = attempt(Smaller, Step(), By);
    if (!Tried)
      return std::nullopt;
    std::optional<Score> Next;
    for (const Attempt &Each : *Tried)
      if (By.isAcceptable(Each.Scored) && !By.beats(Best, Each.Scored) &&
          (!Next || By.isPreferable(Each.Scored, *Next)))
        Next = Each.Scored;
    if (!Next)
      return Best.Steps;
    Best = std::move(*Next);
  }
}

std::optional<Plan> KernelSearch::bestPlan() {
  const std::optional<Plan> Annotated = bestAnnotation();
  const std::optional<Judge> By = makeJudge();
  if (!Annotated || !By)
    return std::nullopt;
  const Score Untouched = By->score({}, Trials[{}]);
  Score Best = By->score(*Annotated, Trials[*Annotated]);
  if (!MayAnnotate || !By->isAcceptable(Best))
    Best = Untouched;

  Partners.clear();
  Field Rewrites = singleRewrites();
  for (const auto [Index, Level] : enumerate(Levels)) {
    // A level that the kernel is at already is worth a try only for its spills.
    const bool Holds = Level >= Best.Registers && By->isAcceptable(Best);
    const bool Passed =
        Index + 1 < Levels.size() && Levels[Index + 1] >= Best.Registers;
    if (Rewrites.empty() || (Holds && (Passed || !Best.Spills)))
      continue;
    const auto Winners = race(Rewrites, Level, Best, *By);
    if (!Winners)
      return std::nullopt;
    if (Winners->empty() && !Holds)
      break;
    if (!Holds)
      Rewrites.clear();
    for (const Attempt &Each : *Winners) {
      if (By->isPreferable(Each.Scored, Best))
        Best = Each.Scored;
      if (!is_contained(Rewrites, Each.Rewrite))
        Rewrites.push_back(Each.Rewrite);
    }
  }
  return By->beats(Best, Untouched) ? minimise(Best, *By) : Plan();
}

} // namespace regtrim
