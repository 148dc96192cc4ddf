// Batches the queued plans into as few compiles as possible.
#include "PlanEvaluator.h"

#include "PatchPrice.h"
#include "PlanSpace.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

bool PlanEvaluator::request(ArrayRef<Plan> Wanted, Precision How) {
  Plans &Pending = How == Precision::Rough ? Queue : ToCompile;
  bool All = true;
  for (const Plan &Steps : Wanted) {
    if (const auto Known = Trials.find(Steps);
        Known != Trials.end() &&
        (How == Precision::Rough || !Known->second.IsScreened))
      continue;
    All = false;
    if (!is_contained(Pending, Steps))
      Pending.push_back(Steps);
  }
  return All;
}

void PlanEvaluator::compileNow(ArrayRef<Plan> Wanted) {
  if (!isCompiled(Wanted))
    run();
}

static Plan withoutCap(Plan Steps, const FunctionId &Kernel) {
  Steps[Kernel].pop_back();
  if (Steps[Kernel].empty())
    Steps.erase(Kernel);
  return Steps;
}

const Candidate *PlanEvaluator::capToScreen(const Plan &Steps,
                                            FunctionId &Kernel) {
  for (const auto &[Function, Own] : Steps)
    for (const Candidate &Offer : Rewrites.offers(Function))
      if (Given.Screen && Offer.RegisterCap && Offer.Id == Own.back() &&
          !(Given.CompilesEveryCap && Steps.size() == 1 && Own.size() == 1)) {
        Kernel = Function;
        return &Offer;
      }
  return nullptr;
}

void PlanEvaluator::run() {
  Plans Whole, Capped;
  const Plans Needed = std::exchange(ToCompile, {});
  for (Plan &Steps : std::exchange(Queue, {})) {
    if (is_contained(Needed, Steps))
      continue;
    if (FunctionId Kernel; capToScreen(Steps, Kernel))
      Steps = withoutCap(Capped.emplace_back(Steps), Kernel);
    if (!Trials.contains(Steps) && !is_contained(Whole, Steps) &&
        !is_contained(Needed, Steps))
      Whole.push_back(std::move(Steps));
  }
  compile(draft(Needed, Precision::Thorough), Precision::Thorough);
  compile(screenRewrites(draft(Whole, Precision::Rough)), Precision::Rough);
  compile(draft(screen(Capped), Precision::Rough), Precision::Rough);
  applyObjections();
}

Plan PlanEvaluator::rewritesOf(Plan Steps) {
  for (auto &[Function, Own] : Steps)
    for (const Candidate &Offer : Rewrites.offers(Function))
      if (Offer.IsAnnotation)
        erase(Own, Offer.Id);
  std::erase_if(Steps, [](const auto &Entry) { return Entry.second.empty(); });
  return Steps;
}

void PlanEvaluator::weigh(const Plan &Steps, Trial &Into) {
  const Plan Rewrite = rewritesOf(Steps);
  Into.HasRewrite = !Rewrite.empty();
  Into.HasCap = Rewrite != Steps;
  EditStyle Style = EditStyle::Directive;
  for (const StepList &Own : make_second_range(Rewrite))
    for (const Step &Each : Own)
      if (const auto Known = Given.Traits.find(Each.Pass);
          Known != Given.Traits.end()) {
        Style = std::max(Style, Known->second.Style);
        Into.IsCounted |= Known->second.IsCounted;
      }
  // Pins apply only to the very text that they were made for.
  const Plan &Priced = Rewrites.isExtended(Steps) ? Steps : Rewrite;
  Into.Price = Steps.empty() ? 0
                             : priceOf(Style, Given.Base,
                                       textsOf(Into).draftOf(Priced).text());
}

CountedBuild PlanEvaluator::count(const Plan &Steps) {
  Plan Compiled = Steps;
  if (FunctionId Kernel;
      Trials.at(Steps).IsScreened && capToScreen(Steps, Kernel))
    Compiled = withoutCap(Steps, Kernel);
  const Trial &Built = Trials.at(Compiled);
  const auto [Entry, IsNew] =
      Counted.try_emplace(Compiled, Given.Instances.size());
  if (IsNew && !Given.Wanted.isOutOfTime())
    Entry->second =
        Given.Count(textsOf(Built).draftOf(Built.Steps).text(), Built.Result);
  return {Built.Result, Entry->second};
}

void PlanEvaluator::ruleOut(const FunctionId &Kernel, const Plan &Steps,
                            PatchObjection Why) {
  constexpr size_t Countless = 1000;
  // Fusion mostly follows from the rewrite, and seldom from the cap.
  const Plan Rewrite = rewritesOf(Steps);
  RuledOut.insert(Rewrite.empty() ? Steps : Rewrite);
  Objections &SoFar = ObjectionsTo[Kernel];
  (Rewrite.empty() ? SoFar.ToCaps : SoFar.ToRewrites) +=
      Why == PatchObjection::ToThisPatch ? 1 : Countless;
  applyObjections();
}

void PlanEvaluator::applyObjections() {
  if (RuledOut.empty())
    return;
  for (auto &[Steps, Tried] : Trials) {
    // A pinned plan answers the objections to its rewrite.
    if (Rewrites.isExtended(Steps))
      continue;
    const Plan Rewrite = rewritesOf(Steps);
    Tried.Clean &=
        Steps.empty() || !RuledOut.contains(Rewrite.empty() ? Steps : Rewrite);
    for (const auto &[Kernel, SoFar] : ObjectionsTo)
      if (Tried.Affects.contains(Kernel) &&
          (Rewrite.empty()
               ? SoFar.ToCaps >= 2
               : SoFar.ToRewrites >= Given.Wanted.byEffort(3, 8, 24)))
        Tried.Clean = false;
  }
}

Plans PlanEvaluator::screen(ArrayRef<Plan> Wanted) {
  std::vector<std::optional<Trial>> Screened(Wanted.size());
  forEachInParallel(Given.Jobs, Wanted.size(), [&](size_t Number) {
    FunctionId Kernel;
    const Candidate &Cap = *capToScreen(Wanted[Number], Kernel);
    const Plan Rewrite = withoutCap(Wanted[Number], Kernel);
    Trial &Next = Screened[Number].emplace(Trials.at(Rewrite));
    // The rewrite may have needed launch bounds, which __maxnreg__ excludes.
    const auto Completed = Next.Steps.find(Kernel);
    const bool WasBounded =
        Completed != Next.Steps.end() &&
        Completed->second.size() == Wanted[Number].at(Kernel).size();
    Next.Clean &=
        (Cap.Directives.Threads || !WasBounded) && !Given.Wanted.isOutOfTime();
    if (!Next.Clean)
      return;
    Next.IsScreened = Next.HasCap = true;
    Next.Affects.insert(Kernel);
    Next.ChangedLines += Rewrites.draftOf({{Kernel, {Cap.Id}}}).changedLines();
    for (const auto [Index, Each] : enumerate(Given.Instances)) {
      if (Each.Kernel != Kernel)
        continue;
      Figures &Built = Next.Result.Kernels[Index];
      std::optional<Figures> Got = Given.Screen(Index, Built, Cap.Directives);
      if (!Got)
        return Screened[Number].reset();
      Built = std::move(*Got);
    }
  });
  Plans Left;
  for (const auto [Steps, Result] : zip(Wanted, Screened))
    if (Result)
      Trials.emplace(Steps, std::move(*Result));
    else
      Left.push_back(Steps);
  return Left;
}

static bool sharesKernel(const Trial &A, const Trial &B) {
  return any_of(A.Affects, [&](const FunctionId &Each) {
    return B.Affects.contains(Each);
  });
}

std::vector<Trial *> PlanEvaluator::draft(ArrayRef<Plan> Queued,
                                          Precision How) {
  std::vector<Trial *> Fresh;
  Fresh.reserve(Queued.size());
  for (const Plan &Steps : Queued)
    Fresh.push_back(&(Trials[Steps] = {}));
  forEachInParallel(Given.Jobs, Queued.size(), [&](size_t Index) {
    Trial &Next = *Fresh[Index];
    if (!Queued[Index].empty() && isTooLateFor(How))
      return;
    // A replay runs what it ranks, so that must be sound.
    Next.IsConfirmed = How == Precision::Thorough || Given.Replay ||
                       rewritesOf(Queued[Index]).empty() ||
                       Rewrites.isExtended(Queued[Index]);
    Next.IsScreened = !Next.IsConfirmed;
    std::optional<Plan> Steps = textsOf(Next).complete(Queued[Index]);
    if (!Steps)
      return;
    Next.Steps = std::move(*Steps);
    const Draft Text = textsOf(Next).draftOf(Next.Steps);
    Next.ChangedLines = Text.changedLines();
    weigh(Queued[Index], Next);
    Next.Result = Given.Baseline;
    Next.Clean = true;
    if (!Text.empty())
      for (const FunctionId &Function : make_first_range(Next.Steps))
        for (const FunctionId &Kernel :
             Given.Index.Functions.at(Function).Kernels)
          Next.Affects.insert(Kernel);
  });
  erase_if(Fresh, [](const Trial *Each) { return Each->Affects.empty(); });
  return Fresh;
}

std::vector<Trial *>
PlanEvaluator::screenRewrites(std::vector<Trial *> Drafted) {
  std::vector<Trial *> Asked;
  std::vector<DraftedRewrite> Texts;
  for (Trial *Each : Drafted)
    if (Given.ScreenRewrites && Each->HasRewrite) {
      Asked.push_back(Each);
      Texts.push_back(
          {textsOf(*Each).draftOf(Each->Steps).edits(), Each->Affects});
    }
  if (Asked.empty())
    return Drafted;
  for (auto [Each, Result] : zip(Asked, Given.ScreenRewrites(Texts)))
    if (Result) {
      Each->Result = std::move(*Result);
      Each->IsScreened = true;
      erase(Drafted, Each);
    }
  return Drafted;
}

void PlanEvaluator::compile(ArrayRef<Trial *> Drafted, Precision How) {
  std::vector<std::vector<Trial *>> Batches;
  for (Trial *Next : Drafted) {
    Next->Clean = false;
    const auto Room = find_if(Batches, [&](const std::vector<Trial *> &Batch) {
      return none_of(Batch, [&](const Trial *Each) {
        return sharesKernel(*Each, *Next) ||
               Each->IsConfirmed != Next->IsConfirmed;
      });
    });
    (Room == Batches.end() ? Batches.emplace_back() : *Room).push_back(Next);
  }
  // In waves, so that a deadline is noticed.
  const size_t AtOnce = Given.Wanted.Deadline ? Given.Jobs : Batches.size();
  for (ArrayRef Rest = Batches; !Rest.empty() && !isTooLateFor(How);
       Rest = Rest.drop_front(std::min(AtOnce, Rest.size())))
    measure(Rest.take_front(AtOnce));
}

static Variant variantOf(const Plan &Steps, RewriteCache &Rewrites) {
  Variant Text = {Rewrites.draftOf(Steps).finishedText()};
  for (const auto &[Function, Own] : Steps)
    for (const Candidate &Done : Rewrites.allApplied(Own, Function)) {
      Text.Launches[Function].AddedDynamicShared += Done.DynamicSharedBytes;
      Text.Launches[Function].Cut *= Done.Cut;
    }
  return Text;
}

void PlanEvaluator::measure(ArrayRef<std::vector<Trial *>> Batches) {
  if (Batches.empty())
    return;
  std::vector<Variant> Texts;
  for (const std::vector<Trial *> &Batch : Batches) {
    Plan Together;
    for (const Trial *Each : Batch)
      Together.insert(Each->Steps.begin(), Each->Steps.end());
    Texts.push_back(variantOf(Together, textsOf(*Batch.front())));
  }

  std::vector<std::vector<Trial *>> Halves;
  const std::vector<Outcome> Results = Given.Evaluate(Texts);
  for (const auto &[Batch, Result] : zip(Batches, Results)) {
    const bool Clean = Given.isClean(Result);
    if (!Clean && Batch.size() > 1) {
      const auto Middle = Batch.begin() + (std::ssize(Batch) / 2);
      Halves.emplace_back(Batch.begin(), Middle);
      Halves.emplace_back(Middle, Batch.end());
      continue;
    }
    for (Trial *Each : Batch) {
      Each->Clean = Clean;
      Each->Result.Diagnostics = Result.Diagnostics;
      for (const auto [Index, Kernel] : enumerate(Given.Instances))
        if (Clean && Each->Affects.contains(Kernel.Kernel))
          Each->Result.Kernels[Index] = Result.Kernels[Index];
    }
  }
  measure(Halves);
}

Round PlanEvaluator::toRound(const Plan &Steps) {
  const Variant Text = variantOf(Steps, Rewrites);
  Round Result;
  Result.Edited = Text.Edited;
  Result.Measured =
      Result.Edited.empty() ? Given.Baseline : Given.Evaluate(Text).front();
  return Result;
}

AppliedStep PlanEvaluator::describe(const Plan &Steps, const Step &Id) {
  AppliedStep Described = {Id};
  if (Rewrites.isExtension(Id))
    Described.Id.Variant = "all";
  for (const auto &[Function, Own] : Steps) {
    const auto Position = find(Own, Id);
    if (Position == Own.end())
      continue;
    const FunctionInfo &Info = Given.Index.Functions.at(Function);
    for (const Candidate &Done :
         Rewrites.appliedBy({Own.begin(), Position + 1}, Function))
      for (const FunctionId &Kernel : Info.Kernels) {
        Described.Replaces |= Done.IsAnnotation || Done.Undoes;
        Described.Class = std::max(Described.Class, Done.Class);
        std::string &Text = Described.Summaries[Kernel];
        Text += (Text.empty() ? "" : "; ") + Done.Summary +
                (Kernel == Function ? "" : " in " + Info.Name);
      }
  }
  return Described;
}

std::string PlanEvaluator::summarise(const Plan &Steps,
                                     const FunctionId &Kernel) {
  const Plan &Whole = Trials.at(Steps).Steps;
  std::vector<std::string> Parts;
  for (const Step &Id : stepsOf(Whole))
    if (const std::string Did = describe(Whole, Id).Summaries[Kernel];
        !Did.empty())
      Parts.push_back(rewritesOf({{Kernel, {Id}}}).empty()
                          ? Did
                          : Id.Pass + " (" + Did + ")");
  return join(Parts, " and ");
}

} // namespace regtrim
