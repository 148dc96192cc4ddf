// Lists a kernel's caps and rewrites, and combines and reduces plans.
#include "PlanSpace.h"

using namespace llvm;

namespace regtrim {

PlanSpace::PlanSpace(PlanEvaluator &Trials, const FunctionId &Kernel,
                     CapChoice Choice)
    : Kernel(Kernel), Levels(Trials.Given.Target.Kernels.at(Kernel).Caps),
      Rewrites(Trials.Rewrites), Given(Trials.Given), Choice(Choice) {
  constexpr unsigned SmallestHelper = 60;
  for (const FunctionId &Function : Given.Index.Kernels.at(Kernel).Reaches)
    if (Function == Kernel ||
        Given.Index.Functions.at(Function).Tokens >= SmallestHelper ||
        any_of(Rewrites.offers(Function), std::mem_fn(&Candidate::SavesWork)))
      Bodies.push_back(Function);
  TriesRewrites = any_of(Given.Instances, [&](const Instance &Each) {
    return Each.Kernel == Kernel &&
           (!Given.Replay || (Each.RecordedShare && !Each.IsUnlikelyToGain));
  });
  MayAnnotate = any_of(Rewrites.offers(Kernel), [&](const Candidate &Offer) {
    return Offer.IsAnnotation && is_contained(Given.Passes, Offer.Id.Pass);
  });
}

std::vector<Step> PlanSpace::capsAt(int Level) const {
  std::vector<Step> Caps;
  for (const Candidate &Offer : Rewrites.offers(Kernel))
    if (Offer.IsAnnotation && Offer.RegisterCap == Level &&
        !Offer.BoundsBlock &&
        (Choice == CapChoice::Any || Given.Allowed.contains(Offer.Class)))
      Caps.push_back(Offer.Id);
  return Caps;
}

bool PlanSpace::isCap(const Step &Id) const {
  return any_of(Levels,
                [&](int Level) { return is_contained(capsAt(Level), Id); });
}

std::vector<Step> PlanSpace::boundsWorthTrying() const {
  for (const auto [Each, Built] : zip(Given.Instances, Given.Baseline.Kernels))
    if (Each.Kernel == Kernel && Each.Selected &&
        (!Built.FailedLaunches.empty() ||
         (Built.Used.spillBytes() &&
          Each.Launch.Declared.MostThreads > Each.Launch.Block.Threads)))
      return capsAt(0);
  return {};
}

bool PlanSpace::holds(const Plan &Steps) const {
  for (const auto &[Function, Own] : Steps) {
    if (!is_contained(Bodies, Function))
      return false;
    for (const Candidate &Offer : Rewrites.offers(Function))
      if (Offer.IsAnnotation && is_contained(Own, Offer.Id) &&
          (!MayAnnotate ||
           (!isCap(Offer.Id) && !is_contained(capsAt(0), Offer.Id))))
        return false;
  }
  return !Rewrites.isExtended(Steps);
}

bool PlanSpace::isOnOffer(const Candidate &Rewrite) const {
  const std::string &Pass = Rewrite.Id.Pass;
  return TriesRewrites && !Rewrite.IsAnnotation &&
         is_contained(Given.Passes, Pass) &&
         (!Given.Traits.at(Pass).NeedsBudget || Given.hasBudgetFor(Kernel));
}

Plan PlanSpace::capped(Plan Rewrite, const Step &Cap) const {
  if (!Cap.Pass.empty())
    Rewrite[Kernel].push_back(Cap);
  return Rewrite;
}

/// The variant `by-4:first-half` makes a part of the edits of `by-4`.
static Step wholeOf(const Step &Id) {
  return {Id.Pass, StringRef(Id.Variant).split(':').first.str()};
}

std::vector<StepList>
PlanSpace::startingWith(const Candidate &First,
                        const FunctionId &Function) const {
  std::vector<StepList> Lists;
  if (First.PreparesFor.empty())
    Lists.push_back({First.Id});
  if (First.PreparesFor.empty() && !First.Undoes)
    return Lists;
  for (const Candidate &Next : Rewrites.offers(Function, {First.Id}))
    if (isOnOffer(Next) && Next.PreparesFor.empty() &&
        (First.Undoes ? Next.Id.Pass == First.Id.Pass
                      : is_contained(First.PreparesFor, Next.Id.Pass)))
      Lists.push_back({First.Id, Next.Id});
  return Lists;
}

Plans PlanSpace::singleRewrites() const {
  std::map<StepList, std::pair<Plan, Plan>> Variants;
  for (const FunctionId &Function : Bodies) {
    auto Add = [&](const StepList &Steps) {
      if (wholeOf(Steps.back()) != Steps.back())
        return;
      auto &[Private, All] = Variants[Steps];
      All[Function] = Steps;
      if (Given.Index.Functions.at(Function).Kernels.size() == 1)
        Private[Function] = Steps;
    };
    for (const Candidate &Offer : Rewrites.offers(Function))
      if (isOnOffer(Offer))
        for_each(startingWith(Offer, Function), Add);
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
             Rewrites.offers(Function, {Steps.begin(), Steps.end() - 1})) {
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
  Plans Singles;
  for (const Ranked &Each : ArrayRef(Distinct).take_front(
           Given.Wanted.byEffort(12, 48, Distinct.size())))
    Singles.push_back(Each.Single);
  return Singles;
}

Plans PlanSpace::workSavingRewrites() const {
  std::map<Step, Plan> BySteps;
  Plan All;
  for (const FunctionId &Function : Bodies)
    for (const Candidate &Offer : Rewrites.offers(Function))
      if (Offer.SavesWork && isOnOffer(Offer)) {
        BySteps[Offer.Id][Function] = {Offer.Id};
        All[Function].push_back(Offer.Id);
      }
  Plans Found;
  append_range(Found, make_second_range(BySteps));
  if (Found.size() > 1)
    Found.push_back(All);
  return Found;
}

/// Whether \p Steps has a step of the pass that \p Single applies.
static bool usesPassOf(const Plan &Steps, const Plan &Single) {
  assert(!Single.empty() && "the empty plan applies no pass");
  const std::string &Pass = Single.begin()->second.back().Pass;
  return any_of(make_second_range(Steps), [&](const StepList &Own) {
    return any_of(Own, [&](const Step &Each) { return Each.Pass == Pass; });
  });
}

void PlanSpace::putInOrder(StepList &Steps) const {
  stable_sort(Steps, [&](const Step &A, const Step &B) {
    return find(Given.Passes, A.Pass) < find(Given.Passes, B.Pass);
  });
}

Plans PlanSpace::combine(const Plan &Rewrite, ArrayRef<Plan> Singles) const {
  Plans Pairs;
  for (const Plan &Single : Singles) {
    if (usesPassOf(Rewrite, Single))
      continue;
    Plan &Both = Pairs.emplace_back(Rewrite);
    for (const auto &[Function, Steps] : Single) {
      for (const Step &Each : Steps)
        if (!is_contained(Both[Function], Each))
          Both[Function].push_back(Each);
      putInOrder(Both[Function]);
    }
  }
  return Pairs;
}

Plans PlanSpace::neighbours(const Plan &Rewrite) const {
  Plans Varied, Longer;
  for (const FunctionId &Function : Bodies)
    for (const Candidate &Offer : Rewrites.offers(Function)) {
      if (!isOnOffer(Offer) || Offer.Undoes)
        continue;
      Plan Next = Rewrite;
      StepList &Own = Next[Function];
      const bool WasThere = is_contained(Own, Offer.Id);
      const bool UsedPass = std::erase_if(
          Own, [&](const Step &Each) { return Each.Pass == Offer.Id.Pass; });
      if (!WasThere)
        Own.push_back(Offer.Id);
      putInOrder(Own);
      if (Own.empty())
        Next.erase(Function);
      (UsedPass ? Varied : Longer).push_back(std::move(Next));
    }
  append_range(Varied, Longer);
  erase(Varied, Plan());
  return Varied;
}

Plans PlanSpace::reductions(const Plan &Steps) const {
  Plans Smaller;
  for (const Step &Id : stepsOf(Steps))
    Smaller.push_back(without(Steps, Id));
  for (const FunctionId &Function : make_first_range(Steps)) {
    if (Steps.size() == 1)
      break;
    // The kernel keeps its cap.
    Plan &Rest = Smaller.emplace_back(Steps);
    erase_if(Rest[Function], [&](const Step &Each) { return !isCap(Each); });
    if (Rest[Function].empty())
      Rest.erase(Function);
  }
  if (const auto Own = Steps.find(Kernel); Own != Steps.end())
    for (const int Level : Levels)
      if (const std::vector<Step> Kinds = capsAt(Level);
          is_contained(Kinds, Own->second.back()))
        Smaller.emplace_back(Steps)[Kernel].back() = Kinds.front();
  for (const auto &[Function, Own] : Steps)
    for (const auto [Place, Id] : enumerate(Own))
      for (const Candidate &Offer : Rewrites.offers(
               Function, {Own.begin(), Own.begin() + static_cast<long>(Place)}))
        if (Offer.Id != Id && wholeOf(Offer.Id) == Id)
          Smaller.emplace_back(Steps)[Function][Place] = Offer.Id;
  erase(Smaller, Steps);
  return Smaller;
}

Resources PlanSpace::heaviestIn(const Outcome &Built) const {
  Resources Heaviest;
  for (const auto [Each, Got] : zip(Given.Instances, Built.Kernels))
    if (Each.Kernel == Kernel && Each.Selected &&
        std::pair(Got.Used.spillBytes(), Got.Used.Registers) >
            std::pair(Heaviest.spillBytes(), Heaviest.Registers))
      Heaviest = Got.Used;
  return Heaviest;
}

Plans firstOfEachPass(ArrayRef<Plan> Singles) {
  Plans First;
  for (const Plan &Each : Singles)
    if (none_of(First,
                [&](const Plan &Known) { return usesPassOf(Known, Each); }))
      First.push_back(Each);
  return First;
}

StepList stepsOf(const Plan &Steps) {
  StepList Distinct;
  for (const StepList &Own : make_second_range(Steps))
    for (const Step &Id : Own)
      if (!is_contained(Distinct, Id))
        Distinct.push_back(Id);
  return Distinct;
}

Plan without(Plan Steps, const Step &Id) {
  for (StepList &Own : make_second_range(Steps))
    erase(Own, Id);
  std::erase_if(Steps, [](const auto &Entry) { return Entry.second.empty(); });
  return Steps;
}

} // namespace regtrim
