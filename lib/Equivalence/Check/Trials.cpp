// One trial runs the original's PTX, then the edited PTX fused in the same way.
// If they agree and the input is worth keeping, it runs each build's machine
// code, which must agree with its own PTX, and compares how the two fuse.
#include "Trials.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr unsigned MostRelearning = 8;

/// The budget for a run that should take about as long as one that has ended.
uint64_t generously(uint64_t Work) { return 12 * Work + 200'000; }

std::string whyNotFinished(const Program &Code, const Outcome &Run,
                           StringRef Which) {
  if (Run.Ends == Ending::NotModelled)
    return formatv("'{0}' is not modelled",
                   Code.Origins[Code.Code[Run.EndsAt].Origin].Text);
  return formatv(Run.Ends == Ending::Stuck ? "{0} waits for ever{1}"
                                           : "{0} ran out of steps{1}",
                 Which, atPlaceOf(Code, Run.EndsAt));
}

std::string onLaunch(const Launch &Shape) {
  return formatv(", in a block of {0}x{1}x{2} threads{3}", Shape.Block[0],
                 Shape.Block[1], Shape.Block[2],
                 Shape.BlockIsKnown ? "" : " (a guess)");
}

} // namespace

struct Trials::PtxTrial {
  InputMemory Given;
  std::array<Forcing, 2> Forces;
  std::array<std::optional<Observer>, 2> Observers;
  std::array<FusionLog, 2> Sums;
  std::array<Outcome, 2> Did;
};

Trials::Trials(const TranslatedBuild &Original, const TranslatedBuild &Edited,
               DenseSet<uint64_t> ZeroVariables)
    : Builds{&Original, &Edited}, ZeroVariables(std::move(ZeroVariables)),
      Flows{FlowGraph(Original.Ptx), FlowGraph(Edited.Ptx)},
      FirstSlots{Kinds.addSlots(Original.Ptx), Kinds.addSlots(Edited.Ptx)},
      Counted{Coverage(Original.Ptx, Flows[Before]),
              Coverage(Edited.Ptx, Flows[After])},
      FromSoundInputs(Counted) {}

Outcome Trials::runPtx(Side Of, InputMemory &Given, uint64_t MostWork,
                       FusionLog &Sums, const FusionLog *Guide,
                       Observer *Observes) {
  Outcome Did = runBlock(ptx(Of), Given,
                         {.MostWork = MostWork,
                          .ZeroVariables = ZeroVariables,
                          .Ptx = PtxTracking{.Kinds = Kinds,
                                             .FirstSlot = FirstSlots[Of],
                                             .Observes = Observes},
                          .Sums = &Sums,
                          .Guide = Guide});
  Work += Did.Work + ptx(Of).Code.size();
  return Did;
}

Trace Trials::trace(Side Of, InputMemory &Given, uint32_t Thread,
                    uint64_t MostWork) {
  Trace Traced(ptx(Of), Given.Given.Shape, Thread);
  Work += runBlock(ptx(Of), Given,
                   {.MostWork = generously(MostWork),
                    .ZeroVariables = ZeroVariables,
                    .Ptx = PtxTracking{.Kinds = Kinds,
                                       .FirstSlot = FirstSlots[Of],
                                       .Traces = &Traced}})
              .Work;
  return Traced;
}

Outcome Trials::probe(const Input &Given, uint64_t MostWork) {
  for (unsigned Round = 0;; ++Round) {
    InputMemory Memory = memoryFor(Given);
    const unsigned Version = Kinds.version();
    Outcome Did = runBlock(
        ptx(Before), Memory,
        {.MostWork = MostWork,
         .ZeroVariables = ZeroVariables,
         .Ptx = PtxTracking{.Kinds = Kinds, .FirstSlot = FirstSlots[Before]}});
    Work += Did.Work;
    if (Kinds.version() == Version || Round == MostRelearning)
      return Did;
  }
}

/// Starts again whenever a run shows that some input was of the wrong kind.
std::unique_ptr<Trials::PtxTrial>
Trials::runBothPtx(const Input &Given, const TrialOptions &Options) {
  for (unsigned Round = 0;; ++Round) {
    auto Ran = std::make_unique<PtxTrial>(PtxTrial{memoryFor(Given)});
    const unsigned Version = Kinds.version();
    auto IsStale = [&] {
      return Kinds.version() != Version && Round < MostRelearning;
    };
    for (const Side Of : BothSides) {
      if (Options.Forces)
        Ran->Forces[Of] = Counted[Of].forcing(*Options.Forces);
      Observer &Observes = Ran->Observers[Of].emplace(
          ptx(Of), Given.Shape, Options.Forces ? &Ran->Forces[Of] : nullptr);
      Ran->Did[Of] = runPtx(
          Of, Ran->Given,
          Of == Before ? Options.MostWork : generously(Ran->Did[Before].Work),
          Ran->Sums[Of], Of == Before ? nullptr : &Ran->Sums[Before],
          &Observes);
      if (IsStale() || Ran->Did[Of].Ends != Ending::Finished)
        break;
    }
    if (!IsStale())
      return Ran;
  }
}

/// Atomics and warp instructions can make a correct kernel differ from itself.
bool Trials::dependsOnOrder(PtxTrial &Ran) {
  const Outcome Reversed = runBlock(
      ptx(Before), Ran.Given,
      {.MostWork = generously(Ran.Did[Before].Work),
       .ZeroVariables = ZeroVariables,
       .Ptx = PtxTracking{.Kinds = Kinds, .FirstSlot = FirstSlots[Before]},
       .IsReversed = true});
  Work += Reversed.Work;
  return Reversed.Ends != Ending::Finished ||
         compareRuns(Ran.Did[Before], Reversed, /*SecondIsPtx=*/true, Ran.Given)
             .inAnything();
}

void Trials::doubt(std::string Reason) {
  if (Doubt.empty())
    Doubt = std::move(Reason);
}

void Trials::distrustUnsoundInputs(bool AreForced) {
  if (!AreForced && std::exchange(CountsUnsoundInputs, false))
    Counted = FromSoundInputs;
  if (std::exchange(CountsUnsoundForcing, false))
    for (const Side Of : BothSides)
      Counted[Of].replaceForcedRuns(FromSoundInputs[Of]);
}

/// Whether the two agree. If they do not, it notes why, or clears \p IsSound.
bool Trials::judgePtx(PtxTrial &Ran, bool &IsSound, bool IsForced) {
  const Outcome &Was = Ran.Did[Before], &Is = Ran.Did[After];
  const bool Finished = Is.Ends == Ending::Finished;
  const Differences Found =
      Finished ? compareRuns(Was, Is, /*SecondIsPtx=*/true, Ran.Given)
               : Differences();
  // An overflow may be in a hash, where the original has it in a wider type.
  const auto NewHazard = find_if(Is.Hazards, [&](const auto &Each) {
    return !Was.Hazards.contains(Each.first) &&
           Each.first != Hazard::OverflowInAddress && !IsForced;
  });
  const bool RacesMore =
      !IsForced && Is.RacingAccesses > 4 * Was.RacingAccesses;
  if (Finished && !Found.inAnything() && NewHazard == Is.Hazards.end() &&
      !RacesMore)
    return true;
  if (IsSound && !IsForced && dependsOnOrder(Ran)) {
    IsSound = false;
    LastHazard = "depends on the order of its threads";
  }
  if (!IsSound)
    return false;

  const std::optional<WordPair> Word =
      Found.InBits ? Found.InBits : Found.InHistory;
  const std::string Place = !Word ? ""
                                  : atPlaceOf(ptx(Word->First ? Before : After),
                                              Word->either().Last.At);
  if (!IsForced && (Found.inResults() || NewHazard != Is.Hazards.end())) {
    Difference = {.Found = ResultsCheck::Verdict::Differs};
    if (Found.InBits)
      Difference->FirstDifference =
          describeStore(*Word, {ptx(Before), Was}, {ptx(After), Is}, Ran.Given);
    Difference->Reason =
        (NewHazard != Is.Hazards.end()
             ? formatv("the edited kernel {0}{1}", describe(NewHazard->first),
                       atPlaceOf(ptx(After), NewHazard->second.At))
                   .str()
         : Found.InBits ? "the builds store different values"
                        : "the builds do not print or trap alike") +
        onLaunch(Ran.Given.Given.Shape);
  } else if (!Finished) {
    doubt(whyNotFinished(ptx(After), Is, "the edited kernel"));
    IsHopeless |= Is.Ends == Ending::NotModelled;
  } else if (IsForced) {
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

void Trials::noteFusion(const Program &Original, const FusionLog &Was,
                        const FusionLog &Is) {
  for (const uint32_t At : Was.fusedOtherwiseIn(Is)) {
    FusesOtherwise = true;
    if (const Location Where = locate(Original, At); Where.Line)
      FusedOtherwise.insert(Where);
  }
  FusesOtherwise = FusesOtherwise || !Is.fusedOtherwiseIn(Was).empty();
}

bool Trials::judgeSass(PtxTrial &Ran, bool &IsSound) {
  std::array<FusionLog, 2> Sums;
  std::array<Outcome, 2> Guided;
  for (const Side Of : BothSides) {
    const Program &Sass = *Builds[Of]->Sass;
    const StringRef Which = Of == Before ? "the original's machine code"
                                         : "the edited machine code";
    const uint64_t MostWork = generously(4 * Ran.Did[Of].Work);
    const Outcome Did = runBlock(Sass, Ran.Given,
                                 {.MostWork = MostWork,
                                  .ZeroVariables = ZeroVariables,
                                  .Sums = &Sums[Of]});
    Work += Did.Work;
    std::string Problem;
    if (Did.Ends == Ending::Finished) {
      FusionLog Own;
      Guided[Of] = runPtx(Of, Ran.Given, MostWork, Own, &Sums[Of]);
      const Differences Found =
          compareRuns(Guided[Of], Did, /*SecondIsPtx=*/false, Ran.Given);
      if (Found.inResults() || Guided[Of].Ends != Ending::Finished)
        Problem = formatv("{0} does not agree with its PTX{1}", Which,
                          !Found.InBits
                              ? ""
                              : atPlaceOf(Found.InBits->First ? ptx(Of) : Sass,
                                          Found.InBits->either().Last.At));
    } else {
      Problem = whyNotFinished(Sass, Did, Which);
    }
    if (Problem.empty()) {
      ApproximationsRun[Of].insert_range(make_first_range(Did.Approximations));
      continue;
    }
    IsSound = IsSound && !dependsOnOrder(Ran);
    if (Did.Ends == Ending::NotModelled)
      FusionDoubt = Problem;
    else if (IsSound)
      doubt(Problem);
    return Did.Ends == Ending::NotModelled;
  }

  noteFusion(*Builds[Before]->Sass, Sums[Before], Sums[After]);
  const auto Word = compareRuns(Guided[Before], Guided[After],
                                /*SecondIsPtx=*/true, Ran.Given)
                        .InBits;
  if (Word && IsSound && !FusesOtherwise)
    doubt("the machine code of the two builds differs for no reason that was "
          "found");
  if (Word && IsSound && !FirstRoundedOtherwise)
    FirstRoundedOtherwise =
        describeStore(*Word, {ptx(Before), Guided[Before]},
                      {ptx(After), Guided[After]}, Ran.Given);
  return true;
}

TrialResult Trials::run(const Input &Given, TrialOptions Options) {
  const auto Ran = runBothPtx(Given, Options);
  const Outcome &Was = Ran->Did[Before];
  TrialResult Result = {.Finished = Was.Ends == Ending::Finished,
                        .IsSound = Was.Hazards.empty(),
                        .Work = Was.Work};
  const bool IsForced = Options.Forces.has_value();
  if (Was.Ends == Ending::NotModelled) {
    Doubt = whyNotFinished(ptx(Before), Was, "");
    IsHopeless = true;
  }
  RanOutOfWork |= Was.Ends == Ending::OverBudget && !IsForced;
  if (!Result.Finished)
    return Result;
  if (Options.OnlySeeksDifference) {
    if (Result.IsSound)
      judgePtx(*Ran, Result.IsSound, IsForced);
    return Result;
  }
  if (Ran->Observers[After] && Ran->Observers[Before]->ForcedByChoice !=
                                   Ran->Observers[After]->ForcedByChoice)
    Result.IsSound = false;
  if (!Result.IsSound && !IsForced)
    LastHazard = describe(Was.Hazards.begin()->first) +
                 atPlaceOf(ptx(Before), Was.Hazards.begin()->second.At);
  if (!judgePtx(*Ran, Result.IsSound, IsForced)) {
    if (!Result.IsSound)
      distrustUnsoundInputs(IsForced);
    // It may yet lead the solver to an input that shows a difference.
    if (!Result.IsSound || IsForced || Difference ||
        Ran->Did[After].Ends != Ending::Finished)
      return Result;
  }
  if (!Result.IsSound &&
      !(IsForced ? CountsUnsoundForcing : CountsUnsoundInputs))
    return Result;

  for (const Side Of : BothSides)
    Ran->Observers[Of]->finish(*Ran->Observers[1 - Of], Kept.size(),
                               Was.Work / Given.Shape.Threads);
  Result.WasKept =
      !IsForced && (Options.AlwaysKeeps || any_of(BothSides, [&](Side Of) {
                      return Counted[Of].isNews(*Ran->Observers[Of]);
                    }));
  if (!Result.WasKept && !IsForced)
    return Result;
  const bool RunsSass = Builds[Before]->Sass && Builds[After]->Sass &&
                        FusionDoubt.empty() && !IsForced && !hasDoubt();
  if (RunsSass && !judgeSass(*Ran, Result.IsSound) && !Result.IsSound) {
    distrustUnsoundInputs(IsForced);
    Result.WasKept = false;
    return Result;
  }
  // With no choice left to ptxas, the PTX shows the fusion.
  if (!Counted[Before].leavesFusionOpen() && !Counted[After].leavesFusionOpen())
    noteFusion(ptx(Before), Ran->Sums[Before], Ran->Sums[After]);

  for (const Side Of : BothSides) {
    Counted[Of].add(*Ran->Observers[Of], IsForced);
    if (Result.IsSound)
      FromSoundInputs[Of].add(*Ran->Observers[Of], IsForced);
    if (!IsForced)
      FoldableApproximations[Of].merge(Ran->Did[Of].Approximations);
  }
  if (Result.WasKept)
    Kept.push_back({Given, Was.Work,
                    Was.Stores.empty() ? Given.Shape.FirstThread
                                       : Was.Stores.back().Last.Thread});
  return Result;
}

} // namespace regtrim::emu
