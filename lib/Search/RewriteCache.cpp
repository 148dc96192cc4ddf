// Applies lists of steps, and adds the launch bounds that they rely on.
#include "RewriteCache.h"

using namespace llvm;

namespace regtrim {

template <typename T>
static ArrayRef<T> listFor(const std::map<FunctionId, std::vector<T>> &All,
                           const FunctionId &Function) {
  const auto Found = All.find(Function);
  return Found == All.end() ? ArrayRef<T>() : ArrayRef(Found->second);
}

std::vector<Refusal>
RewriteCache::refusalsFor(const std::set<FunctionId> &Kernels,
                          ArrayRef<std::string> Passes) {
  std::vector<Refusal> Found;
  const std::set<FunctionId> Functions = functionsRunBy(Given.Index, Kernels);
  for (const auto &[Function, Refusals] : proposalsAfter({}).Refusals)
    for (const Refusal &Each : Refusals)
      if (Functions.contains(Function) && is_contained(Passes, Each.Pass))
        Found.push_back(Each);
  return Found;
}

ArrayRef<Refusal> RewriteCache::refusalsOf(const FunctionId &Function) {
  return listFor(proposalsAfter({}).Refusals, Function);
}

static const Candidate *pick(ArrayRef<Candidate> Offers, const Step &Wanted) {
  const Candidate *Found = find_if(Offers, [&](const Candidate &Each) {
    return Wanted.Variant.empty()
               ? Each.Id.Pass == Wanted.Pass && Each.IsDefault
               : Each.Id == Wanted;
  });
  return Found == Offers.end() ? nullptr : Found;
}

Proposals RewriteCache::propose(const Sources &Edited) const {
  return Check == Confirmation::Done || Edited.empty()
             ? Given.Propose(Edited)
             : Given.ProposeRoughly(Edited);
}

RewriteCache::Entry &RewriteCache::entryFor(const StepList &Steps) {
  std::unique_lock Guard(EntriesLock);
  Entry &Found = Entries[Steps];
  Guard.unlock();
  std::call_once(Found.Drafted, [&] { draft(Found, Steps); });
  return Found;
}

void RewriteCache::draft(Entry &Into, StepList Steps) {
  if (Steps.empty()) {
    Into.Text.emplace(Given.Base);
    return;
  }
  const Step Last = Steps.back();
  Steps.pop_back();
  const Proposals *Offers = &proposalsAfter(Steps);
  Draft Text = *entryFor(Steps).Text;

  constexpr int MostRepeats = 32;
  for (int Repeat = 0; Repeat < MostRepeats; ++Repeat) {
    std::map<FunctionId, Candidate> Chosen;
    for (const auto &[Function, Candidates] : Offers->Candidates)
      if (const Candidate *Offer = pick(Candidates, Last);
          Offer && (!Repeat || Offer->Repeats))
        Chosen.emplace(Function, *Offer);
    if (Check == Confirmation::Done)
      Given.Confirm(Text.text(), Chosen);
    std::vector<Draft::OwnedEdit> Edits;
    bool MayFindMore = false;
    for (auto &[Function, Change] : Chosen) {
      for (Edit &Each : std::exchange(Change.Edits, {}))
        Edits.push_back({Function, std::move(Each)});
      Change.Intent = {};
      MayFindMore |= Change.Repeats;
      Into.Applied[Function].push_back(std::move(Change));
    }
    if (Edits.empty()) {
      Into.Offers = Proposals(*Offers);
      break;
    }
    Text.amend(std::move(Edits));
    Into.Offers.reset();
    if (!MayFindMore)
      break;
    Offers = &Into.Offers.emplace(propose(Text.text()));
  }
  Into.Text = std::move(Text);
}

ArrayRef<Candidate> RewriteCache::offers(const FunctionId &Function,
                                         const StepList &After) {
  return listFor(proposalsAfter(After).Candidates, Function);
}

const Proposals &RewriteCache::proposalsAfter(const StepList &Steps) {
  Entry &Found = entryFor(Steps);
  std::call_once(Found.Proposed, [&] {
    if (!Found.Offers)
      Found.Offers = propose(Found.Text->text());
  });
  return *Found.Offers;
}

ArrayRef<Candidate> RewriteCache::appliedBy(const StepList &Steps,
                                            const FunctionId &Function) {
  assert(!Steps.empty() && "there must be a last step");
  return listFor(entryFor(Steps).Applied, Function);
}

std::vector<Candidate> RewriteCache::allApplied(StepList Steps,
                                                const FunctionId &Function) {
  std::vector<Candidate> All;
  for (; !Steps.empty(); Steps.pop_back())
    append_range(All, appliedBy(Steps, Function));
  return All;
}

std::optional<Plan> RewriteCache::complete(Plan Wanted) {
  Wanted = affordable(Wanted);
  std::set<FunctionId> ToBound;
  for (const auto &[Function, Steps] : Wanted)
    if (any_of(allApplied(Steps, Function),
               std::mem_fn(&Candidate::NeedsBoundedBlock)))
      for (const FunctionId &Kernel :
           Given.Index.Functions.at(Function).Kernels)
        ToBound.insert(Kernel);

  for (const FunctionId &Kernel : ToBound) {
    // Only a kernel that lacks them in some build is offered bounds for all.
    const ArrayRef<Candidate> Offers = offers(Kernel);
    const Candidate *Bounds =
        find_if(Offers, std::mem_fn(&Candidate::BoundsBlock));
    if (Bounds == Offers.end()) {
      if (!proposalsAfter({}).BoundedKernels.contains(Kernel))
        return std::nullopt;
      continue;
    }
    // They go before a cap, which leaves other builds as it finds them.
    StepList &Steps = Wanted[Kernel];
    const auto Cap = find_if(
        Steps, [&](const Step &Each) { return Each.Pass == Bounds->Id.Pass; });
    if (!is_contained(Steps, Bounds->Id))
      Steps.insert(Cap, Bounds->Id);
    if (none_of(allApplied(Steps, Kernel),
                std::mem_fn(&Candidate::BoundsBlock)) ||
        (Steps.back().Pass == Bounds->Id.Pass &&
         appliedBy(Steps, Kernel).empty()))
      return std::nullopt;
  }
  return Wanted;
}

Plan RewriteCache::affordable(const Plan &Wanted) {
  auto Order = to_vector_of<FunctionId>(make_first_range(Wanted));
  stable_sort(Order, [&](const FunctionId &A, const FunctionId &B) {
    const auto &Functions = Given.Index.Functions;
    return std::pair(Functions.at(A).IsKernel, Functions.at(A).Tokens) >
           std::pair(Functions.at(B).IsKernel, Functions.at(B).Tokens);
  });
  Plan Kept;
  std::map<FunctionId, int> Spent;
  for (const FunctionId &Function : Order) {
    int Bytes = 0;
    for (const Candidate &Done : allApplied(Wanted.at(Function), Function))
      Bytes += Done.SharedBytes;
    const std::set<FunctionId> &Kernels =
        Given.Index.Functions.at(Function).Kernels;
    if (Bytes && any_of(Kernels, [&](const FunctionId &Kernel) {
          return Spent[Kernel] + Bytes >
                 Given.Target.Kernels.at(Kernel).SpareShared;
        }))
      continue;
    for (const FunctionId &Kernel : Kernels)
      Spent[Kernel] += Bytes;
    Kept[Function] = Wanted.at(Function);
  }
  return Kept;
}

Draft RewriteCache::draftOf(const Plan &Steps) {
  Draft Combined(Given.Base);
  for (const auto &[Function, Own] : Steps)
    Combined.adopt(*entryFor(Own).Text, Function);
  return Combined;
}

Plan RewriteCache::extend(Plan Steps, std::map<FunctionId, Candidate> Changes) {
  Draft Text = draftOf(Steps);
  std::vector<Draft::OwnedEdit> Edits;
  for (auto &[Function, Change] : Changes)
    for (Edit &Each : std::exchange(Change.Edits, {}))
      Edits.push_back({Function, std::move(Each)});
  Text.amend(std::move(Edits));
  const Step Id = {Changes.begin()->second.Id.Pass,
                   std::to_string(Extensions.size() + 1)};
  Extensions.insert(Id);
  const std::scoped_lock Guard(EntriesLock);
  for (auto &[Function, Change] : Changes) {
    Steps[Function].push_back(Id);
    Entry &Made = Entries[Steps[Function]];
    std::call_once(Made.Drafted, [&] { Made.Text = Text; });
    Made.Applied[Function].push_back(std::move(Change));
  }
  return Steps;
}

} // namespace regtrim
