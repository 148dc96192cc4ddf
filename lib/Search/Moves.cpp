#include "Moves.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

Moves::Moves(Bench &Trials, const FunctionId &Kernel, CapChoice Choice)
    : Levels(Trials.Given.Target.Kernels.at(Kernel).Caps), Trials(Trials),
      Given(Trials.Given), Kernel(Kernel), Choice(Choice) {
  constexpr unsigned SmallestHelper = 60;
  for (const FunctionId &Function : Given.Index.Kernels.at(Kernel).Reaches)
    if (Function == Kernel ||
        Given.Index.Functions.at(Function).Tokens >= SmallestHelper)
      Bodies.push_back(Function);
  MayAnnotate = any_of(offers(Kernel), [&](const Candidate &Offer) {
    return Offer.IsAnnotation && is_contained(Given.Passes, Offer.Id.Pass);
  });
}

ArrayRef<Candidate> Moves::offers(const FunctionId &Function,
                                  const Recipe &After) const {
  return offersFor(Trials.Book.proposalsAfter(After), Function);
}

std::vector<Step> Moves::capsAt(int Level) const {
  std::vector<Step> Caps;
  for (const Candidate &Offer : offers(Kernel))
    if (Offer.IsAnnotation && Offer.RegisterCap == Level &&
        !Offer.BoundsBlock &&
        (Choice == CapChoice::Any || Given.Allowed.contains(Offer.Class)))
      Caps.push_back(Offer.Id);
  return Caps;
}

Plan Moves::capped(Plan Rewrite, const Step &Cap) const {
  if (!Cap.Pass.empty())
    Rewrite[Kernel].push_back(Cap);
  return Rewrite;
}

Field Moves::singleRewrites() const {
  std::map<Recipe, std::pair<Plan, Plan>> Variants;
  for (const FunctionId &Function : Bodies) {
    auto Add = [&](const Recipe &Steps) {
      auto &[Private, All] = Variants[{Steps.back()}];
      All[Function] = Steps;
      if (Given.Index.Functions.at(Function).Kernels.size() == 1)
        Private[Function] = Steps;
    };
    for (const Candidate &Offer : offers(Function)) {
      if (Offer.IsAnnotation || !is_contained(Given.Passes, Offer.Id.Pass))
        continue;
      Add({Offer.Id});
      if (Offer.Undoes)
        for (const Candidate &Anew : offers(Function, {Offer.Id}))
          if (Anew.Id.Pass == Offer.Id.Pass)
            Add({Offer.Id, Anew.Id});
    }
  }
  struct Ranked {
    Plan Single;
    int Pressure = 0;
    size_t Alternative = 0; ///< Its place among the variants of its pass.
  };
  std::vector<Ranked> Distinct;
  // Variants often coincide.
  std::set<std::vector<std::vector<Edit>>> Seen;
  for (const auto &[Private, All] : make_second_range(Variants))
    for (const Plan &Single : {Private, All}) {
      std::vector<std::vector<Edit>> Edits;
      Ranked Next = {Single};
      for (const auto &[Function, Steps] : Single) {
        size_t Alternative = 0;
        for (const Candidate &Offer :
             offers(Function, {Steps.begin(), Steps.end() - 1})) {
          if (Offer.Id == Steps.back()) {
            Edits.push_back(Offer.Edits);
            Next.Pressure = std::max(Next.Pressure, Offer.Pressure);
            Next.Alternative = Alternative;
          }
          Alternative += Offer.Id.Pass == Steps.back().Pass;
        }
      }
      if (!Single.empty() && Seen.insert(std::move(Edits)).second)
        Distinct.push_back(std::move(Next));
    }

  // The estimate is too rough to tell near figures apart.
  int Peak = 0;
  for (const Ranked &Each : Distinct)
    Peak = std::max(Peak, Each.Pressure);
  stable_sort(Distinct, [&](const Ranked &A, const Ranked &B) {
    return std::tuple(2 * A.Pressure < Peak, A.Alternative, B.Pressure) <
           std::tuple(2 * B.Pressure < Peak, B.Alternative, A.Pressure);
  });
  Field Singles;
  for (const Ranked &Each : ArrayRef(Distinct).take_front(
           Given.Wanted.byEffort(12, 48, Distinct.size())))
    Singles.push_back(Each.Single);
  return Singles;
}

Plan Moves::merge(Plan Into, const Plan &Other) const {
  for (const auto &[Function, Steps] : Other) {
    Recipe &Own = Into[Function];
    append_range(Own, Steps);
    stable_sort(Own, [&](const Step &A, const Step &B) {
      return find(Given.Passes, A.Pass) < find(Given.Passes, B.Pass);
    });
  }
  return Into;
}

Field Moves::reductions(const Plan &Steps) const {
  const auto Reduced = withoutEachStep(Steps);
  Field Smaller;
  append_range(Smaller, make_second_range(Reduced));
  for (const FunctionId &Function : make_first_range(Steps)) {
    if (Steps.size() == 1)
      break;
    // The kernel keeps its cap.
    Plan &Rest = Smaller.emplace_back(Steps);
    erase_if(Rest[Function], [&](const Step &Each) {
      return none_of(
          Levels, [&](int Level) { return is_contained(capsAt(Level), Each); });
    });
    if (Rest[Function].empty())
      Rest.erase(Function);
  }
  if (const auto Own = Steps.find(Kernel); Own != Steps.end())
    for (const int Level : Levels)
      if (const std::vector<Step> Kinds = capsAt(Level);
          is_contained(Kinds, Own->second.back()))
        Smaller.emplace_back(Steps)[Kernel].back() = Kinds.front();
  erase(Smaller, Steps);
  return Smaller;
}

Resources Moves::heaviestIn(const Outcome &Built) const {
  Resources Heaviest;
  for (const auto [Each, Got] : zip(Given.Instances, Built.Kernels))
    if (Each.Kernel == Kernel && Each.Selected &&
        std::pair(Got.Used.spillBytes(), Got.Used.Registers) >
            std::pair(Heaviest.spillBytes(), Heaviest.Registers))
      Heaviest = Got.Used;
  return Heaviest;
}

bool usesPassOf(const Plan &Steps, const Plan &Single) {
  const std::string &Pass = Single.begin()->second.back().Pass;
  return any_of(make_second_range(Steps), [&](const Recipe &Own) {
    return any_of(Own, [&](const Step &Each) { return Each.Pass == Pass; });
  });
}

std::vector<std::pair<Step, Plan>> withoutEachStep(const Plan &Steps) {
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

} // namespace regtrim
