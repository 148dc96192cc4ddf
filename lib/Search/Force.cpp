#include "Bench.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static StringRef firstComplaint(StringRef Diagnostics, StringRef Known) {
  for (const StringRef Line : split(Diagnostics, '\n'))
    if (const StringRef Message = Line.split("): ").second;
        (Line.contains("error") || Line.contains("warning ")) &&
        (Message.empty() || !Known.contains(Message)))
      return Message.empty() ? Line : Message;
  return Diagnostics.split('\n').first;
}

/// What --force does not waive, or empty.
static std::string whyWithheld(const Trial &Measured, bool IsCap,
                               const Problem &Given) {
  if (!Measured.Clean)
    return ("nvcc objects to the edit: " +
            firstComplaint(Measured.Result.Diagnostics,
                           Given.Baseline.Diagnostics))
        .str();
  for (const auto [Each, Before, After] :
       zip(Given.Instances, Given.Baseline.Kernels, Measured.Result.Kernels)) {
    if (IsCap && !Given.Wanted.AllowSpills &&
        After.Used.spillBytes() > Before.Used.spillBytes())
      return "the cap causes spills, which need --allow spills";
    if (const auto Why = whyLaunchMayFail(Each.Launch, Before, After))
      return *Why;
    if (Before.Resident &&
        After.Used.Shared - Before.Used.Shared > Before.Resident->SpareShared)
      return "it needs more shared memory than the block can spare";
  }
  return "";
}

/// \p Forced, after what undoes the pass's earlier work if a variant is named.
static Recipe recipeFor(const Step &Forced, const Proposals &Offers,
                        const FunctionId &Function) {
  for (const Candidate &Offer : offersFor(Offers, Function))
    if (Offer.Undoes && Offer.Id.Pass == Forced.Pass && Offer.Id != Forced &&
        !Forced.Variant.empty())
      return {Offer.Id, Forced};
  return {Forced};
}

Round forceStep(const Problem &Given, const std::set<FunctionId> &Kernels,
                const Step &Forced) {
  Bench Trials(Given);
  const Proposals &Offers = Trials.Book.proposalsAfter({});
  std::vector<Refusal> Refusals =
      refusalsFor(Offers, Given, Kernels, Forced.Pass);
  Plan Wanted;
  bool IsCap = false;
  for (const FunctionId &Function : functionsRunBy(Given.Index, Kernels)) {
    const Recipe Steps = recipeFor(Forced, Offers, Function);
    for (const Candidate &Done : Trials.Book.appliedBy(Steps, Function)) {
      Wanted[Function] = Steps;
      IsCap |= Done.RegisterCap != 0;
    }
  }
  auto Objection = [&](const Plan &Steps) {
    if (!Trials.hasExactly(Steps))
      Trials.run();
    return whyWithheld(Trials[Steps], IsCap, Given);
  };

  std::map<FunctionId, std::string> Notes;
  Plan Kept;
  // By halves, so that one bad edit among many costs few compiles.
  std::vector<Plan> Pending = {std::move(Wanted)};
  while (!Pending.empty()) {
    const Plan Part = std::move(Pending.back());
    Pending.pop_back();
    Plan Together = Kept;
    Together.insert(Part.begin(), Part.end());
    if (const std::string Why = Objection(Together); Why.empty()) {
      Kept = std::move(Together);
    } else if (Part.size() > 1) {
      const auto Middle = std::next(Part.begin(), std::ssize(Part) / 2);
      Pending.emplace_back(Middle, Part.end());
      Pending.emplace_back(Part.begin(), Middle);
    } else if (!Part.empty()) {
      const FunctionInfo &Info = Given.Index.Functions.at(Part.begin()->first);
      Refusals.push_back({Info.Where, Forced.Pass, Why, ""});
      for (const FunctionId &Kernel : Info.Kernels)
        Notes[Kernel] = Forced.Pass + " withheld: " + Why;
    }
  }
  Objection(Kept);

  const Plan &Complete = Trials[Kept].Steps;
  Round Result = Trials.commit(Complete);
  Result.Refusals = std::move(Refusals);
  Result.Notes = std::move(Notes);
  if (Result.Edited.empty())
    return Result;
  Recipe Described;
  for (const Recipe &Steps : make_second_range(Complete))
    for (const Step &Id : Steps) {
      if (is_contained(Described, Id))
        continue;
      Described.push_back(Id);
      AppliedStep &Done =
          Result.Steps.emplace_back(Trials.describe(Complete, Id));
      Done.With = Result.Measured;
      if (Id == Forced)
        Done.Without = Given.Baseline;
    }
  return Result;
}

} // namespace regtrim
