// Applies a pass whether or not it pays, as --force asks.
#include "PlanSpace.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static StringRef firstNewMessage(StringRef Diagnostics, StringRef Known) {
  for (const StringRef Line : split(Diagnostics, '\n'))
    if (const StringRef Message = Line.split("): ").second;
        (Line.contains("error") || Line.contains("warning ")) &&
        (Message.empty() || !Known.contains(Message)))
      return Message.empty() ? Line : Message;
  return Diagnostics.split('\n').first;
}

/// Why even --force does not take the edit; absent if it does.
static std::optional<std::string> whyWithheld(const Trial &Measured, bool IsCap,
                                              const Problem &Given) {
  if (!Measured.Clean)
    return ("nvcc objects to the edit: " +
            firstNewMessage(Measured.Result.Diagnostics,
                            Given.Baseline.Diagnostics))
        .str();
  for (const auto [Each, Before, After] : Given.changesIn(Measured.Result)) {
    if (IsCap && !Given.Wanted.AllowSpills &&
        regressionsOf(Before, After, Given.Wanted.MaxSpill).Spills)
      return "the cap causes spills, which need --allow spills or "
             "--max-spill " +
             itostr(After.Used.storedSpillBytes());
    if (auto Why = whyLaunchMayFail(Each.Launch, Before, After))
      return Why;
    if (Before.Resident &&
        After.Used.Shared - Before.Used.Shared > Before.Resident->SpareShared)
      return "it needs more shared memory than the block can spare";
  }
  return std::nullopt;
}

static std::optional<std::string> whyResultsObject(const Round &Patch,
                                                   const Problem &Given) {
  const auto Objections = Given.Vet(Patch);
  if (Objections.empty())
    return std::nullopt;
  const FunctionId &Kernel = Objections.begin()->first;
  if (Kernel.empty())
    return "it changes the results of a kernel in the same file";
  return "it changes the results of '" + Given.Index.Functions.at(Kernel).Name +
         (Given.Index.Kernels.at(Kernel).ComputesWithLineNumbers
              ? "', which computes with line numbers"
              : "'");
}

/// \p Forced, after what undoes the pass's earlier work if a variant is named.
static StepList stepsFor(const Step &Forced, ArrayRef<Candidate> Offers) {
  for (const Candidate &Offer : Offers)
    if (Offer.Undoes && Offer.Id.Pass == Forced.Pass && Offer.Id != Forced &&
        !Forced.Variant.empty())
      return {Offer.Id, Forced};
  return {Forced};
}

static Round roundOf(PlanEvaluator &Trials, const Plan &Steps,
                     const Step &Forced) {
  const Plan &Complete = Trials[Steps].Steps;
  Round Result = Trials.toRound(Complete);
  if (Result.Edited.empty())
    return Result;
  for (const Step &Id : stepsOf(Complete)) {
    AppliedStep &Done =
        Result.Steps.emplace_back(Trials.describe(Complete, Id));
    Done.With = Result.Measured;
    if (Id == Forced)
      Done.Without = Trials.Given.Baseline;
  }
  return Result;
}

Round forceStep(const Problem &Given, const std::set<FunctionId> &Kernels,
                const Step &Forced) {
  PlanEvaluator Trials(Given);
  std::vector<Refusal> Refusals =
      Trials.Rewrites.refusalsFor(Kernels, Forced.Pass);
  Plan Wanted;
  std::map<FunctionId, std::string> Notes;
  bool IsCap = false;
  for (const FunctionId &Function : functionsRunBy(Given.Index, Kernels)) {
    const StepList Steps = stepsFor(Forced, Trials.Rewrites.offers(Function));
    for (const Candidate &Done : Trials.Rewrites.appliedBy(Steps, Function)) {
      if (!Given.Allowed.contains(Done.Class)) {
        Notes[Function] = formatv("{0} withheld: it needs --allow {1}",
                                  Forced.Pass, nameOf(Done.Class));
        continue;
      }
      Wanted[Function] = Steps;
      IsCap |= Done.RegisterCap != 0;
    }
  }

  Plan Kept;
  // By halves, so that one bad edit among many costs few compiles.
  Plans Pending = {std::move(Wanted)};
  while (!Pending.empty()) {
    const Plan Part = std::move(Pending.back());
    Pending.pop_back();
    Plan Together = Kept;
    Together.insert(Part.begin(), Part.end());
    Trials.compileNow(Together);
    auto Why = whyWithheld(Trials[Together], IsCap, Given);
    if (!Why && Given.Vet && !Part.empty())
      Why = whyResultsObject(roundOf(Trials, Together, Forced), Given);
    if (!Why) {
      Kept = std::move(Together);
    } else if (Part.size() > 1) {
      const auto Middle = std::next(Part.begin(), std::ssize(Part) / 2);
      Pending.emplace_back(Middle, Part.end());
      Pending.emplace_back(Part.begin(), Middle);
    } else if (!Part.empty()) {
      const FunctionInfo &Info = Given.Index.Functions.at(Part.begin()->first);
      Refusals.push_back({Info.Where, Forced.Pass, *Why, ""});
      for (const FunctionId &Kernel : Info.Kernels)
        Notes[Kernel] = Forced.Pass + " withheld: " + *Why;
    }
  }
  Trials.compileNow(Kept);

  Round Result = roundOf(Trials, Kept, Forced);
  Result.Refusals = std::move(Refusals);
  Result.Notes = std::move(Notes);
  return Result;
}

} // namespace regtrim
