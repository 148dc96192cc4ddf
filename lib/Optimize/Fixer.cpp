// Gives the search its callbacks, and takes in the result of each round.
#include "regtrim/Optimize/Fixer.h"

#include "FusionPinner.h"
#include "Obstacles.h"
#include "Screen/RewriteScreener.h"
#include "Target.h"
#include "regtrim/Optimize/Proposer.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Patch/Style.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/Disassembly.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

static ParsableSources sourcesOf(UnitSet &Files) {
  return {.Clang = *Files.Tools.Clang,
          .Units = Files.Units,
          .Texts = Files.Texts,
          .Index = Files.Index,
          .Jobs = Files.Common.Jobs,
          .HasOwnHostSide =
              std::bind_front(&UnitSet::isFirstOfItsCommand, &Files),
          .Warn = std::bind_front(&UnitSet::noteFailure, &Files,
                                  ToolFailure::Kind::Parse),
          .Announce = std::bind_front(&UnitSet::announce, &Files)};
}

Fixer::Fixer(UnitSet &Files, const FixOptions &Fix, std::vector<Step> Passes,
             Replays *Recorded)
    : Files(Files), Fix(Fix), Passes(std::move(Passes)), Recorded(Recorded),
      Checker(Files, Fix, Recorded), Current(Files.Texts),
      Measured(Files.Baseline), Target(describeTarget(Files, Measured, Fix)) {
  for (const Instance &Each : Files.Instances)
    if (Each.Selected && !Each.Kernel.empty())
      Selected.insert(Each.Kernel);
}

Proposals Fixer::offersFor(const std::set<FunctionId> &Functions,
                           ArrayRef<std::string> Names) const {
  return Proposer(sourcesOf(Files), Functions, Names, Target).propose({});
}

std::set<size_t> Fixer::homesOf(std::set<FunctionId> Kernels) const {
  std::set<size_t> Units;
  for (const auto [Each, Detail] : zip(Files.Instances, Files.Details))
    if (Each.Selected && Kernels.erase(Each.Kernel))
      Units.insert(Detail.UnitNumber);
  return Units;
}

void Fixer::run() { Fix.Force ? force() : search(); }

void Fixer::noteWithheld(const std::set<FunctionId> &Kernels) {
  std::vector<std::string> Names;
  for (const Pass &Each : allPasses())
    if (!Fix.Allowed.contains(Each.Class) && isTriedOn(Kernels, Each))
      Names.push_back(Each.Name.str());
  if (Names.empty() || Kernels.empty() || !Fix.Passes.empty())
    return;
  const Proposals Offers =
      Proposer(sourcesOf(Files), functionsRunBy(Files.Index, Kernels), Names,
               Target)
          .proposeIn(homesOf(Kernels), {});
  std::set<StringRef> Offering;
  for (const std::vector<Candidate> &Own : make_second_range(Offers.Candidates))
    for (const Candidate &Each : Own)
      Offering.insert(Each.Id.Pass);
  for (const Pass &Each : allPasses())
    if (!Fix.Allowed.contains(Each.Class) && Offering.contains(Each.Name))
      Log.Withheld[Each.Class].push_back(Each.Name.str());
}

/// A safe pass may have variants that are not. The search shows such a cap as
/// the compiler's best, so caps stay.
Proposals Fixer::withoutWithheld(Proposals Offers) {
  const std::scoped_lock Guard(RefusalsLock);
  for (auto &[Id, Own] : Offers.Candidates)
    erase_if(Own, [&](const Candidate &Each) {
      if (Each.IsAnnotation || Fix.Allowed.contains(Each.Class))
        return false;
      if (!is_contained(Log.Withheld[Each.Class], Each.Id.Pass))
        Log.Withheld[Each.Class].push_back(Each.Id.Pass);
      Offers.Refusals[Id].push_back({Files.Index.Functions.at(Id).Where,
                                     Each.Id.Pass,
                                     formatv("for {0}, pass --allow {1}",
                                             Each.Summary, nameOf(Each.Class)),
                                     ""});
      return true;
    });
  return Offers;
}

/// Groups \p Kernels by their recorded time, the most first.
static std::vector<std::set<FunctionId>>
groupByTime(const std::set<FunctionId> &Kernels, ArrayRef<Instance> Instances) {
  constexpr double WidthOfGroup = 4;
  std::map<FunctionId, double> Shares;
  for (const Instance &Each : Instances)
    Shares[Each.Kernel] += Each.RecordedShare;
  auto Ordered = to_vector(Kernels);
  stable_sort(Ordered, [&](const FunctionId &A, const FunctionId &B) {
    return Shares[A] > Shares[B];
  });
  std::vector<std::set<FunctionId>> Groups;
  double Largest = INFINITY;
  for (const FunctionId &Each : Ordered) {
    if (WidthOfGroup * Shares[Each] < Largest) {
      Groups.emplace_back();
      Largest = Shares[Each];
    }
    Groups.back().insert(Each);
  }
  return Groups;
}

void Fixer::search() {
  const std::set<FunctionId> Kernels = worthSearching(Selected);
  noteWithheld(Kernels);
  if (!Kernels.empty() && !Recorded &&
      findNvdisasm(Files.Units.front().ToolDirectory,
                   Files.Common.HelperDirectory)
          .empty())
    Log.Warnings.emplace(
        "nvdisasm was not found, so edits that change loops could not be "
        "weighed: regtrim doctor says how to install it");
  Files.enableScreening();
  // Kernels that are searched together share their compiles, but also what a
  // time limit allows.
  for (const std::set<FunctionId> &Group :
       Fix.Wanted.Deadline ? groupByTime(Kernels, Files.Instances)
                           : std::vector{Kernels})
    if (Log.RanOutOfTime) {
      for (const FunctionId &Each : Group)
        Log.Notes[Each] = "the time limit came before its turn";
    } else {
      // The offers are for the functions of the kernels that were searched.
      OfCurrent.reset();
      searchUntilSettled(worthSearching(Group));
    }
  if (!Recorded && !Log.RanOutOfTime)
    findSpillFreeCaps();
}

void Fixer::searchUntilSettled(std::set<FunctionId> Pending) {
  const size_t MostRounds = Pending.size() + 4;
  for (size_t Number = 0; Number < MostRounds && !Pending.empty(); ++Number) {
    Round Next = searchRound(problem(Pending), Pending);
    if (!Number) {
      Log.CompilerOnly.merge(Next.CompilerOnly);
      Log.FasterButWrong.merge(Next.FasterButWrong);
      Log.Missed.merge(Next.Missed);
    }
    const std::set<FunctionId> SearchAgain = std::move(Next.SearchAgain);
    accept(std::move(Next), /*KeepRefusals=*/!Number);
    Log.RanOutOfTime = Fix.Wanted.isOutOfTime();
    Pending =
        Log.RanOutOfTime ? std::set<FunctionId>() : worthSearching(SearchAgain);
  }
}

/// A search tries no cap but the budget's. Where that is missed, the user wants
/// to know how near a looser one gets.
void Fixer::findSpillFreeCaps() {
  TargetFacts Looser = Target;
  std::vector<Instance> Unbudgeted = Files.Instances;
  std::map<FunctionId, std::set<int, std::greater<>>> Levels;
  for (const auto [Each, Built] : zip(Unbudgeted, Measured.Kernels)) {
    if (Log.Missed.contains(Each.Kernel) && Built.Resident &&
        !Fix.Wanted.of(Each).isMetBy(Built))
      for (const OccupancyStep &Step : Built.Resident->Steps)
        if (Step.Registers < Built.Used.Registers &&
            Step.Registers > Target.Kernels.at(Each.Kernel).Budget)
          Levels[Each.Kernel].insert(Step.Registers);
    Each.MaxRegisters = Each.MinBlocks = std::nullopt;
  }
  std::set<FunctionId> Kernels;
  for (const auto &[Kernel, Caps] : Levels) {
    Kernels.insert(Kernel);
    Looser.Kernels.at(Kernel).Budget = 0;
    Looser.Kernels.at(Kernel).Caps = {Caps.begin(), Caps.end()};
  }
  if (Kernels.empty())
    return;
  const SaveAndRestore WithLooserCaps(Target, std::move(Looser));
  const SaveAndRestore WithTheirOffers(OfCurrent, {});
  Problem Given = problem(Kernels, Kernels);
  Given.Instances = Unbudgeted;
  Given.Wanted = {.MaxSpill = Fix.Wanted.MaxSpill};
  for (auto &[Kernel, Best] :
       searchAnnotations(Given, Kernels, CapChoice::Allowed)) {
    std::optional<Miss> &Known = Log.Missed.at(Kernel).SpillFree;
    if (!Best.Summary.empty() &&
        (!Known || registersIn(Best.Result, Files.Instances, Kernel) <=
                       registersIn(Known->Result, Files.Instances, Kernel)))
      Known = {std::move(Best.Summary), std::move(Best.Result)};
  }
}

void Fixer::sweep() {
  Log.CompilerOnly = searchAnnotations(
      problem(Selected), worthSearching(Selected), CapChoice::Any);
}

static bool isNotWrong(const ResultsCheck &Check) {
  return Check.Found != ResultsCheck::Verdict::Differs;
}

/// The user has chosen the edits, so only one that is wrong is left out. That
/// is rare, so the steps are checked one by one only after the whole has
/// failed.
void Fixer::force() {
  sweep();
  const FixLog Untouched = Log;
  forcePasses(/*VetsEachStep=*/false);
  if (all_of(checkResults({.Measured = Measured}), isNotWrong))
    return;
  Log = Untouched;
  Current = Files.Texts;
  Measured = Files.Baseline;
  Target = describeTarget(Files, Measured, Fix);
  OfCurrent.reset();
  forcePasses(/*VetsEachStep=*/true);
}

void Fixer::forcePasses(bool VetsEachStep) {
  // A later pass can open the way for an earlier one. A named variant is
  // applied once, as it would undo and redo its own work.
  constexpr int MostSweeps = 4;
  for (int Sweep = 0; Sweep < MostSweeps; ++Sweep) {
    bool Changed = false;
    for (const Step &Each : Passes)
      if (!Sweep || Each.Variant.empty()) {
        Problem Given = problem(Selected);
        Given.Vet = nullptr;
        if (VetsEachStep)
          Given.Vet = [this](const Round &Next) {
            return vet(Next, isNotWrong);
          };
        Changed |=
            accept(forceStep(Given, Selected, Each), /*KeepRefusals=*/!Sweep);
      }
    if (!Changed)
      break;
  }
}

void Fixer::forceOn(const FunctionId &Function, const std::string &Pass) {
  Problem Narrowed = problem(Selected);
  Narrowed.Propose = [&, Ask = Narrowed.Propose](const Sources &Edited) {
    Proposals Offers = Ask(Edited);
    for (auto &[Id, Own] : Offers.Candidates)
      if (Id != Function)
        erase_if(Own,
                 [&](const Candidate &Each) { return Each.Id.Pass == Pass; });
    return Offers;
  };
  accept(forceStep(Narrowed, Selected, {Pass, ""}), /*KeepRefusals=*/true);
}

Expected<Report> Fixer::finish() {
  // A search that lost variants to a full disk has not shown what is best.
  for (const ToolFailure &Each : Files.failures())
    if (Each.Is == ToolFailure::Kind::OutOfSpace)
      return failure("{0}", Each.Message);
  // The rounds have compiled only the device code.
  if (Error Failed = Files.checkHostBuild(editedFiles()))
    return Failed;
  return report();
}

Expected<Report> Fixer::report() {
  return reportFix(
      {Files, Fix, Target, Measured, Log, checkResults({.Measured = Measured})},
      editedFiles(), Recorded);
}

std::set<FunctionId> Fixer::worthSearching(std::set<FunctionId> Kernels) const {
  std::erase_if(Kernels, [&](const FunctionId &Id) {
    return !Selected.contains(Id) || (Target.Kernels.at(Id).Caps.empty() &&
                                      !Target.Kernels.at(Id).MayFreeStack);
  });
  return Kernels;
}

Sources Fixer::editedFiles(Sources More) const {
  for (const auto &[File, Text] : Current)
    if (Text != Files.Texts.at(File))
      More.emplace(File, Text);
  return More;
}

std::vector<Outcome> Fixer::evaluate(ArrayRef<Variant> Variants) {
  std::vector<Sources> Complete;
  for (const Variant &Each : Variants)
    Complete.push_back(editedFiles(Each.Edited));
  std::vector<Outcome> Results = Files.measure(Complete);
  for (const auto [Each, Result] : zip(Variants, Results))
    addLaunchChanges(Each, Result);
  return Results;
}

void Fixer::addLaunchChanges(const Variant &Edits, Outcome &Built) const {
  for (const auto [Number, Kernel] : enumerate(Built.Kernels)) {
    const FunctionId &Id = Files.Instances[Number].Kernel;
    Resources &Used = Kernel.Used;
    Used.AddedDynamicShared = Measured.Kernels[Number].Used.AddedDynamicShared;
    Used.Cut = Measured.Kernels[Number].Used.Cut;
    if (const auto Own = Edits.Launches.find(Id); Own != Edits.Launches.end()) {
      Used.AddedDynamicShared += Own->second.AddedDynamicShared;
      Used.Cut *= Own->second.Cut;
    }
    if (Used.AddedDynamicShared || Used.Cut.pieces() > 1)
      Kernel = Files.figuresOf(Number, Used);
  }
}

/// A pass that needs a timing also serves a budget, which asks for no speed.
bool Fixer::needsBudget(const Pass &Each) const {
  return Each.Judge == JudgedBy::Timing && !Recorded && !Fix.Force &&
         Fix.RunCommand.empty() && Fix.Passes.empty();
}

bool Fixer::isTriedOn(const std::set<FunctionId> &Kernels,
                      const Pass &Each) const {
  return !needsBudget(Each) || any_of(Kernels, [&](const FunctionId &Kernel) {
    return Fix.Wanted.hasBudgetFor(Kernel, Files.Instances);
  });
}

void Fixer::addPasses(const std::set<FunctionId> &Kernels, Problem &To) const {
  for (const Pass &Each : allPasses()) {
    // The code of `float` can be much shorter, as if a loop were not unrolled.
    const PassTraits Traits = {.Style = Each.Style,
                               .IsCounted = Each.Judge == JudgedBy::Counts ||
                                            Each.Name == "float",
                               .NeedsBudget = needsBudget(Each)};
    if (isTriedOn(Kernels, Each) && any_of(Passes, [&](const Step &Chosen) {
          return Chosen.Pass == Each.Name;
        }))
      To.Traits[To.Passes.emplace_back(Each.Name)] = Traits;
  }
}

Problem Fixer::problem(const std::set<FunctionId> &Kernels) {
  std::set<FunctionId> Functions = functionsRunBy(Files.Index, Kernels);
  // A helper's slots need bounds on every kernel that runs it.
  for (const FunctionId &Id : std::set(Functions))
    for (const FunctionId &Kernel : Files.Index.Functions.at(Id).Kernels)
      Functions.insert(Kernel);
  return problem(Kernels, Functions);
}

Problem Fixer::problem(const std::set<FunctionId> &Kernels,
                       const std::set<FunctionId> &Functions) {
  Problem Next = {Current,  Files.Index, Target, Files.Instances,
                  Measured, Fix.Wanted,  {},     Files.Common.Jobs};
  Next.Allowed = Fix.Allowed;
  addPasses(Kernels, Next);
  const auto Views = std::make_shared<Proposer>(sourcesOf(Files), Functions,
                                                Next.Passes, Target);
  Next.Propose = [this, Views](const Sources &Edited) {
    auto Ask = [&] {
      return withoutWithheld(Views->propose(editedFiles(Edited)));
    };
    if (!Edited.empty())
      return Ask();
    if (!OfCurrent)
      OfCurrent = Ask();
    return *OfCurrent;
  };
  Next.ProposeRoughly = [this, Views,
                         Few = homesOf(Kernels)](const Sources &Edited) {
    return withoutWithheld(
        Views->proposeRoughly(Few, editedFiles(), editedFiles(Edited)));
  };
  Next.Confirm = [this, Views](const Sources &Edited,
                               std::map<FunctionId, Candidate> &Chosen) {
    const std::vector<Refusal> Why =
        Views->confirm(editedFiles(Edited), Chosen);
    const std::scoped_lock Guard(RefusalsLock);
    Log.Refusals.insert(Why.begin(), Why.end());
  };
  Next.Vet = [this](const Round &Patch) {
    return vet(Patch, std::bind_front(&PatchChecker::accepts, &Checker));
  };
  Next.Pin = [this](const Round &Patch, const std::set<FunctionId> &Affected) {
    if (none_of(checkResults(Patch), [](const ResultsCheck &Each) {
          return Each.Found == ResultsCheck::Verdict::Contraction;
        }))
      return std::map<FunctionId, Candidate>();
    return findPins({editedFiles(Patch.Edited), Patch.Measured, Affected},
                    Files, sourcesOf(Files), Target);
  };
  Next.Count = [this](const Sources &Edited, const Outcome &Built) {
    return Checker.count(editedFiles(), Measured, editedFiles(Edited), Built);
  };
  Next.CompilesEveryCap = Files.Common.Replay.Sweeps;
  Next.AllowsContraction = Fix.AllowsContraction;
  Next.Evaluate = std::bind_front(&Fixer::evaluate, this);
  Next.Screen = std::bind_front(&UnitSet::screen, &Files);
  Next.ScreenRewrites = [this, Screener = std::make_shared<RewriteScreener>(
                                   Files, Current, Measured, Fix.Wanted)](
                            ArrayRef<DraftedRewrite> Rewrites) {
    std::vector<std::optional<Outcome>> Results = Screener->screen(Rewrites);
    for (std::optional<Outcome> &Each : Results)
      if (Each)
        addLaunchChanges({}, *Each);
    return Results;
  };
  if (Recorded)
    Next.Replay = std::bind_front(&Replays::judge, Recorded);
  return Next;
}

std::vector<ResultsCheck> Fixer::checkResults(const Round &Next) {
  std::set<FunctionId> Rounded;
  for (const AppliedStep &Each :
       concat<const AppliedStep>(Log.Steps, Next.Steps))
    if (classOf(Each) == Safety::Rounding)
      Rounded.insert(make_first_range(Each.Summaries).begin(),
                     make_first_range(Each.Summaries).end());
  return Checker.check(editedFiles(Next.Edited), Next.Measured, Rounded);
}

std::map<FunctionId, PatchObjection>
Fixer::vet(const Round &Next,
           function_ref<bool(const ResultsCheck &)> Accepts) {
  std::map<FunctionId, PatchObjection> Objections;
  for (const auto [Number, Check] : enumerate(checkResults(Next))) {
    const FunctionId &Kernel = Files.Instances[Number].Kernel;
    const bool UsesLines =
        !Kernel.empty() &&
        Files.Index.Kernels.at(Kernel).ComputesWithLineNumbers;
    auto Edits = [&](const AppliedStep &Each) {
      return Each.Summaries.contains(Kernel);
    };
    const bool IsEdited = any_of(Next.Steps, Edits);
    // The line number in an assertion changes the code of a kernel that is not
    // edited.
    if (Accepts(Check) ||
        (!IsEdited && !Kernel.empty() && !UsesLines &&
         Next.Measured.Kernels[Number].Used.ImportsHash ==
             Files.Baseline.Kernels[Number].Used.ImportsHash &&
         Check.Found == ResultsCheck::Verdict::Undecided))
      continue;
    // What keeps one build from being checked is most often in all of them.
    const bool IsUnchecked =
        Check.Found == ResultsCheck::Verdict::Undecided && !Check.IsOwedToEdit;
    Objections.try_emplace(Kernel, IsUnchecked ? PatchObjection::ToAnyRewrite
                                               : PatchObjection::ToThisPatch);
    std::vector<std::string> Summaries, Names;
    Safety Least = Safety::Safe;
    for (const AppliedStep &Each : Next.Steps)
      if (!IsEdited || Edits(Each)) {
        Summaries.push_back(IsEdited ? Each.Summaries.at(Kernel)
                                     : Each.Id.Pass + " in other functions");
        Names.push_back(Each.Id.Pass +
                        (Each.Id.Variant.empty() ? "" : "=" + Each.Id.Variant));
        Least = std::max(Least, classOf(Each));
      }
    Log.Rejected.try_emplace(
        Number, RejectedPatch{join(Summaries, "; "),
                              Next.Measured.Kernels[Number], Check});
    const std::string &Name = Files.Details[Number].Name.Instance;
    if (!isNotWrong(Check) && UsesLines)
      Log.Warnings.insert(
          formatv("'{0}' computes with line numbers, so edits that change its "
                  "results by moving its lines were dropped",
                  Name));
    else if (!isNotWrong(Check) && Least == Safety::Safe)
      Log.Warnings.insert(formatv(
          "an edit was dropped because it makes '{0}' compute something else. "
          "Unless the kernel itself reads an unset variable, indexes outside "
          "an array or breaks a "
          "__builtin_assume on some inputs, that is a fault in regtrim: "
          "please report it, with the file and "
          "`--passes {1}`. Its results: {2}",
          Name, join(Names, ","), describe(Check)));
  }
  return Objections;
}

bool Fixer::accept(Round Next, bool KeepRefusals) {
  for (Refusal &Each : Next.Refusals) {
    const auto Now = Current.find(Each.Where.File);
    if (Now != Current.end())
      Each.Where.Line = originalLine(Files.Texts.at(Now->first), Now->second,
                                     Each.Where.Line);
    if (KeepRefusals)
      Log.Refusals.insert(std::move(Each));
  }
  Log.Notes.merge(Next.Notes);
  Log.CandidatesJudged += Next.CandidatesJudged;
  if (Next.Edited.empty())
    return false;
  for (auto &[File, Text] : Next.Edited)
    Current[File] = std::move(Text);
  Measured = std::move(Next.Measured);
  Log.Warnings.merge(followStyle(
      Files.Texts, Current, Measured, [&](const Sources &Formatted) {
        return Files.measure({editedFiles(Formatted)}).front();
      }));
  Target = describeTarget(Files, Measured, Fix);
  OfCurrent.reset();
  append_range(Log.Steps, Next.Steps);
  return true;
}

Expected<MeasuredVersion> measureAndSweep(std::unique_ptr<CodeBase> Base) {
  auto Version = measureOriginal(std::move(Base));
  if (!Version || !Version->Recorded || !Version->Base->Common.Replay.Sweeps)
    return Version;
  const FixOptions NoBudget;
  Fixer Sweeper(*Version->Files, NoBudget, {}, Version->Recorded.get());
  Sweeper.sweep();
  auto Swept = Sweeper.report();
  if (!Swept)
    return Swept.takeError();
  Version->Result.addWarnings(Swept->Warnings);
  for (const auto [Kernel, Known] :
       zip_equal(Version->Result.Kernels, Swept->Kernels)) {
    Kernel.Replay = Known.Replay;
    if (Known.Replay->Obstacle.empty())
      Kernel.CapOnly = Known.CapOnly;
  }
  return Version;
}

} // namespace regtrim
