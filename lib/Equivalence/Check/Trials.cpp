// One trial runs the PTX of both builds with no fusion at all. If they agree
// and the input shows something new, it goes on to the check of their fusion.
#include "Trials.h"

#include "FusableSums.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {

struct Trials::Trial {
  InputMemory Given;
  bool IsForced = false, IsForcedAlike = false, IsSound = false;
  bool ComparesHistory = true;
  std::array<Forcing, 2> Forces;
  std::array<std::optional<Observer>, 2> Observers;
  std::array<Outcome, 2> Did;
};

static std::array<Coverage, 2>
emptyCoverage(const Runner &Runs, const std::array<FlowGraph, 2> &Flows,
              Strictness Compares) {
  const Coverage::Waivers Waived = {
      .FusedAlike = Compares == Strictness::OnlyFusion
                        ? findFusedAlike(Runs.build(Before), Runs.build(After))
                        : BitVector(),
      .Boundaries = Runs.launches().DiffersOnlyInHints};
  return {Coverage(Runs.ptx(Before), Flows[Before], Compares, Waived),
          Coverage(Runs.ptx(After), Flows[After], Compares, Waived)};
}

Trials::Trials(Runner &Runs, Strictness Compares)
    : Runs(Runs), Compares(Compares),
      Flows{FlowGraph(Runs.ptx(Before)), FlowGraph(Runs.ptx(After))},
      Counted(emptyCoverage(Runs, Flows, Compares)), FromEqualForcing(Counted),
      FromSoundInputs(Counted),
      Fusion(Runs, any_of(Counted, std::mem_fn(&Coverage::leavesFusionOpen))) {}

std::unique_ptr<Trials::Trial> Trials::runBoth(const Input &Given,
                                               const TrialOptions &Options) {
  std::unique_ptr<Trial> Ran;
  Runs.withSettledKinds([&](function_ref<bool()> IsStale) {
    Ran = std::make_unique<Trial>(
        Trial{.Given = Runs.memoryFor(Given),
              .IsForced = Options.Forces.has_value(),
              .ComparesHistory = Options.ComparesHistory});
    for (const Side Of : BothSides) {
      if (Options.Forces)
        Ran->Forces[Of] = Counted[Of].forcing(*Options.Forces);
      Ran->Observers[Of].emplace(Runs.ptx(Of), Given.Shape,
                                 Options.Forces ? &Ran->Forces[Of] : nullptr);
      Ran->Did[Of] = Runs.runUnfused(
          Of, Ran->Given,
          Of == Before ? Options.MostWork : generously(Ran->Did[Before].Work),
          {.Observes = &*Ran->Observers[Of]});
      if (IsStale() || Ran->Did[Of].Ends != Ending::Finished)
        return;
    }
  });
  Ran->IsForcedAlike =
      Ran->Observers[After] && Ran->Observers[Before]->ForcedByChoice ==
                                   Ran->Observers[After]->ForcedByChoice;
  Ran->IsSound = Ran->Did[Before].Hazards.empty() && Ran->IsForcedAlike;
  return Ran;
}

/// Atomics and warp instructions can make a correct kernel differ from itself.
bool Trials::isSoundInAnyOrder(Trial &Ran) {
  if (!Ran.IsSound || Ran.IsForced)
    return Ran.IsSound;
  const Outcome Reversed =
      Runs.runUnfused(Before, Ran.Given, generously(Ran.Did[Before].Work),
                      {.IsReversed = true});
  Ran.IsSound =
      Reversed.Ends == Ending::Finished &&
      !compareRuns(Ran.Did[Before], Reversed, /*SecondIsPtx=*/true, Ran.Given)
           .inAnything();
  if (!Ran.IsSound)
    LastHazard = "depends on the order of its threads";
  return Ran.IsSound;
}

const Trials::KeptInput *Trials::firstThatStoresFloats() const {
  const auto Found = find_if(Kept, std::mem_fn(&KeptInput::StoresFloats));
  return Found == Kept.end() ? nullptr : &*Found;
}

void Trials::doubt(std::string Reason) {
  if (Doubt.empty())
    Doubt = std::move(Reason);
}

void Trials::trustOnlyFusion(std::string Reason) {
  if (Compares != Strictness::OnlyFusion)
    LateDoubt = std::move(Reason);
}

void Trials::distrustTrialsLike(const Trial &Ran) {
  if (!Ran.IsForced && std::exchange(CountsUnsoundInputs, false))
    Counted = FromSoundInputs;
  if (!CountsUnsoundForcing)
    return;
  CountsUnequalForcing = false;
  CountsUnsoundForcing = !Ran.IsForcedAlike;
  for (const Side Of : BothSides)
    Counted[Of].replaceForcedRuns(
        (CountsUnsoundForcing ? FromEqualForcing : FromSoundInputs)[Of]);
}

/// If the builds do not agree, this draws the conclusion.
bool Trials::agrees(Trial &Ran) {
  const Outcome &Was = Ran.Did[Before], &Is = Ran.Did[After];
  const bool Finished = Is.Ends == Ending::Finished;
  Differences Found =
      !Finished ? Differences()
      : Compares != Strictness::WithinTolerance
          ? compareRuns(Was, Is, /*SecondIsPtx=*/true, Ran.Given)
          : compareLoosely({Runs.ptx(Before), Was}, {Runs.ptx(After), Is});
  if (!Ran.ComparesHistory)
    Found.InHistory.reset();
  // An index may overflow on purpose, as in a hash.
  const auto NewHazard = find_if(Is.Hazards, [&](const auto &Each) {
    return !Was.Hazards.contains(Each.first) &&
           Each.first != Hazard::OverflowInAddress && !Ran.IsForced;
  });
  const bool HasNewHazard = NewHazard != Is.Hazards.end();
  const bool RacesMore =
      !Ran.IsForced && Is.RacingAccesses > 4 * Was.RacingAccesses;
  if (Finished && !Found.inAnything() && !HasNewHazard && !RacesMore)
    return true;
  if (!isSoundInAnyOrder(Ran)) {
    distrustTrialsLike(Ran);
    return false;
  }

  const std::optional<WordPair> Word =
      Found.InBits ? Found.InBits : Found.InHistory;
  const std::string Place =
      !Word ? ""
            : atPlaceOf(Runs.ptx(Word->First ? Before : After),
                        Word->either().Last.At);
  if (!Ran.IsForced && (Found.inResults() || HasNewHazard)) {
    const Launch &Shape = Ran.Given.Given.Shape;
    const std::string What =
        HasNewHazard   ? "the edited kernel " +
                             (describe(NewHazard->first) +
                              atPlaceOf(Runs.ptx(After), NewHazard->second.At))
        : Found.InBits ? "the builds store different values"
                       : "the builds do not print or trap alike";
    Difference = {
        .Found = ResultsCheck::Verdict::Differs,
        .Reason = formatv("{0}, in a block of {1:$[x]} threads{2}", What,
                          make_range(Shape.Block.begin(), Shape.Block.end()),
                          Shape.BlockIsKnown ? "" : " (a guess)")};
    if (Found.InBits)
      Difference->FirstDifference = describeStore(
          *Word, {Runs.ptx(Before), Was}, {Runs.ptx(After), Is}, Ran.Given);
  } else if (!Finished) {
    doubt(whyNotFinished(Runs.ptx(After), Is, "the edited kernel"));
    IsHopeless |= Is.Ends == Ending::NotModelled;
  } else if (Ran.IsForced) {
    doubt("the builds differ" + Place +
          " when their conditions are forced, but no input was found that "
          "shows it");
  } else if (Word) {
    doubt("the builds store the same value" + Place +
          ", but compute it differently");
  } else {
    doubt("the builds do not make the same barriers, fences, atomics and "
          "volatile accesses");
  }
  return false;
}

/// Equal stores on this input say nothing of the elements of a local array that
/// it did not read, nor of how much dynamic shared memory real launches have.
void Trials::comparePrivateMemory(const Trial &Ran) {
  const Outcome &Was = Ran.Did[Before], &Is = Ran.Did[After];
  // The arguments of printf are in such an array, and are compared as printed.
  const bool Prints = any_of(Was.Messages, std::identity());
  if (Runs.ptx(Before).LocalArrays == Runs.ptx(After).LocalArrays && !Prints &&
      Was.LocalContents != Is.LocalContents)
    LateDoubt = "the builds leave different values in a local array, but no "
                "input was found that reads them";
  if (Is.DynamicSharedEnd > Was.DynamicSharedEnd &&
      !Runs.launches().AddsDynamicShared)
    LateDoubt = "the edited kernel reaches further into dynamic shared memory, "
                "and its launches may not have that much";
}

/// Adds a trial to the coverage, and returns whether its input is kept.
bool Trials::count(Trial &Ran, TrialOptions::Keeps Keeps) {
  if (!Ran.IsSound && !(!Ran.IsForced       ? CountsUnsoundInputs
                        : Ran.IsForcedAlike ? CountsUnsoundForcing
                                            : CountsUnequalForcing))
    return false;
  const Outcome &Was = Ran.Did[Before];
  const Input &Given = Ran.Given.Given;
  for (const Side Of : BothSides) {
    Ran.Observers[Of]->finish(*Ran.Observers[1 - Of], Kept.size(),
                              Was.Work / Given.Shape.Threads);
    LimitsSeen[Of].merge(Ran.Observers[Of]->FloatLimits);
  }
  if (!Ran.IsForced && Keeps == TrialOptions::Keeps::IfNew &&
      none_of(BothSides,
              [&](Side Of) { return Counted[Of].isNews(*Ran.Observers[Of]); }))
    return false;

  FusionCheck::Result Fused;
  if (Compares != Strictness::WithinTolerance && !Ran.IsForced && !hasDoubt() &&
      FusionDoubt.empty())
    Fused = Fusion.run(Ran.Given, {Was.Work, Ran.Did[After].Work}, Ran.IsSound);
  // No machine code is run then, so the counts are those of the PTX.
  if (Compares == Strictness::WithinTolerance && !Ran.IsForced) {
    auto &Total = Fusion.Executed =
        Fusion.Executed.value_or(ResultsCheck::ExecutedCounts());
    Total->Before += Was.Executed;
    Total->After += Ran.Did[After].Executed;
  }
  if (!Fused.Problem.empty() && isSoundInAnyOrder(Ran))
    FusionDoubt = Fused.Problem;
  for (const Side Of : BothSides) {
    Counted[Of].add(*Ran.Observers[Of], Ran.IsForced, Fused.Seen[Of]);
    if (Ran.IsForcedAlike)
      FromEqualForcing[Of].add(*Ran.Observers[Of], Ran.IsForced,
                               Fused.Seen[Of]);
    if (Ran.IsSound)
      FromSoundInputs[Of].add(*Ran.Observers[Of], Ran.IsForced, Fused.Seen[Of]);
  }
  const auto Outside = Was.Hazards.find(Hazard::OutsideArray);
  if (!Ran.IsForced)
    Kept.push_back(
        {Given, Was.Work,
         Was.Stores.empty() ? Given.Shape.FirstThread
                            : Was.Stores.back().Last.Thread,
         any_of(Was.Stores,
                [](const StoredWord &Each) {
                  return Each.Came >= history::FloatData || Each.Addends;
                }),
         Outside == Was.Hazards.end() ? std::nullopt
                                      : std::optional(Outside->second.At)});
  return !Ran.IsForced;
}

/// A compiler may have assumed that there is none, and so made another test.
static bool testsOverflowedValue(const std::optional<Observer> &Run) {
  return Run && any_of(Run->Facts, [](const InstructionFacts &Each) {
           return Each.ConditionCame == history::Wrapped;
         });
}

TrialResult Trials::run(const Input &Given, const TrialOptions &Options) {
  const auto Ran = runBoth(Given, Options);
  const Outcome &Was = Ran->Did[Before];
  if (Was.Ends == Ending::NotModelled) {
    Doubt = whyNotFinished(Runs.ptx(Before), Was, "");
    IsHopeless = true;
  }
  RanOutOfWork |= Was.Ends == Ending::OverBudget && !Ran->IsForced;
  if (Was.Ends == Ending::Stuck && !Ran->IsForced)
    WhereStuck = whyNotFinished(Runs.ptx(Before), Was, "the original");
  if (Was.Ends != Ending::Finished)
    return {};
  if (!Was.Hazards.empty() && !Ran->IsForced)
    LastHazard = describe(Was.Hazards.begin()->first) +
                 atPlaceOf(Runs.ptx(Before), Was.Hazards.begin()->second.At);
  if (Options.Input == TrialOptions::Keeps::Never) {
    // On so odd an input, one build may just be the first to overflow.
    if (Ran->IsSound &&
        !Ran->Did[After].Hazards.contains(Hazard::OverflowInAddress))
      agrees(*Ran);
    if (Difference &&
        (Options.MayOverflow || any_of(Ran->Observers, testsOverflowedValue))) {
      Difference.reset();
      doubt("the builds differ on a large integer, unless a signed one "
            "overflows there");
    }
    return {.Finished = true, .IsSound = Ran->IsSound};
  }
  // After a mere doubt, the input may still lead the solver to a difference.
  const bool IsUseful =
      agrees(*Ran) || (Ran->IsSound && !Ran->IsForced && !Difference &&
                       Ran->Did[After].Ends == Ending::Finished);
  if (IsUseful && Ran->IsSound && !Ran->IsForced &&
      Compares == Strictness::EveryBit)
    comparePrivateMemory(*Ran);
  const bool WasKept = IsUseful && count(*Ran, Options.Input);
  return {.Finished = true, .IsSound = Ran->IsSound, .WasKept = WasKept};
}

} // namespace regtrim::emu
