// The search for inputs: a few made-up ones, then what the solver finds, then
// forced conditions for what is left. It goes round again while that helps.
#include "InputSearch.h"

#include "SearchState.h"
#include "Solver.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr unsigned MostRounds = 6, AttemptsPerRound = 4,
                   MostForcedRunsInVain = 24;

using Conditions = ForcingPlan::Conditions;

class InputSearch : SearchState {
public:
  InputSearch(Runner &Runs, Launches Shapes, Strictness Compares)
      : SearchState{Runs, Trials(Runs, Compares), std::move(Shapes)} {}

  ResultsCheck run(bool PointersMayOverlap) {
    tryFirstInputs(*this);
    closeGaps();
    for (size_t Earlier = ~0U; needsAnotherRound(Earlier);) {
      Earlier = countGaps();
      beginRound();
      tryFurtherInputs(*this, ++Round);
      closeGaps();
    }
    beginRound();
    for (const Side Of : BothSides)
      for (const Goal Each : Tried.coverage(Of).changedConditions())
        for (unsigned Attempt = 0; Attempt < 2 && mayGoOn(WorkPerRound / 2);
             ++Attempt)
          tryToMeet(Of, Each, Attempt);
    varyKeptInputs(*this, PointersMayOverlap);
    return Tried.verdict(Shapes.indicesInUse());
  }

  /// Values at a boundary, and forced paths, would go one way in one build and
  /// the other way in the other.
  ResultsCheck reachStores() {
    tryFirstInputs(*this);
    solveForCode();
    return Tried.verdict(0);
  }

  /// Inputs that leave early would say nothing of the kernel's work.
  std::optional<ResultsCheck::ExecutedCounts> count() {
    trySingleWarps(*this);
    if (lacks(Gap::Kind::Store))
      solveForCode();
    return Tried.verdict(0).Executed;
  }

  std::deque<Trials::KeptInput> takeInputs() { return std::move(Tried.Kept); }

private:
  void solveForCode() {
    solveGoals(WorkPerRound / 2, [](const Coverage &Of) {
      std::vector<Goal> Goals = Of.goals(/*ForEveryGap=*/false);
      erase_if(Goals, std::mem_fn(&Goal::seeksBoundary));
      return Goals;
    });
  }

  size_t countGaps() const {
    return Tried.coverage(Before).gaps(Shapes.indicesInUse()).size() +
           Tried.coverage(After).gaps(Shapes.indicesInUse()).size();
  }

  /// The last round must have closed a tenth of the \p Earlier gaps.
  bool needsAnotherRound(size_t Earlier) const {
    const size_t Left = countGaps();
    return Left && 10 * Left <= 9 * Earlier && Round + 1 < MostRounds &&
           !Tried.Kept.empty() && !Tried.isOver() && !Tried.hasDoubt();
  }

  void closeGaps() {
    solveGoals(WorkPerRound / 2, [](const Coverage &Of) {
      return Of.goals(/*ForEveryGap=*/false);
    });
    solveGoals(WorkPerRound * 5 / 8, [&](const Coverage &Of) {
      return Of.goalsForIndices(Shapes.indicesInUse());
    });
    trySecondBlocks(*this);
    tryInsideArrays(WorkPerRound * 11 / 16);
    forceConditions(Conditions::OnFloats, WorkPerRound * 3 / 4);
    solveGoals(WorkPerRound * 7 / 8, [](const Coverage &Of) {
      return Of.goals(/*ForEveryGap=*/true);
    });
    for (const auto Which :
         {Conditions::OfBothBuilds, Conditions::All, Conditions::AllApart})
      forceConditions(Which, WorkPerRound);
  }

  /// Beyond an array, machine code reads other values than its PTX, and so its
  /// fusion cannot be seen. An input that is kept here may be shrunk in turn.
  void tryInsideArrays(uint64_t Until) {
    for (; Shrunk < Tried.Kept.size() && mayGoOn(Until) &&
           lacks(Gap::Kind::Fusion);
         ++Shrunk) {
      const Trials::KeptInput &Start = Tried.Kept[Shrunk];
      if (!Start.LeftArrayAt)
        continue;
      const Input Alone = Shapes.around(Start.Given, Start.Storer, 1);
      InputMemory Memory = Runs.memoryFor(Alone);
      const Trace Steps = trace(Before, Memory, Start.Storer, Start.Work);
      if (const auto Inside =
              shrinkAddress(Steps, Memory, *Start.LeftArrayAt, Runs.Work))
        tryAround(Inside->Changed, Inside->Thread, 1,
                  {.MostWork = usualWork()});
    }
  }

  static uint32_t threadsFor(Witness From) {
    return bit_floor(std::clamp<uint64_t>(UsualWorkPerRun / 4 / (From.Work + 1),
                                          1, WarpLanes));
  }

  void solveGoals(uint64_t Until,
                  function_ref<std::vector<Goal>(const Coverage &)> GoalsOf) {
    for (bool GoesOn = true; GoesOn;) {
      GoesOn = false;
      for (const Side Of : BothSides) {
        std::vector<Goal> Open = GoalsOf(Tried.coverage(Of));
        for (const Goal Each : std::vector(Open)) {
          if (!mayGoOn(Until))
            return;
          if (!is_contained(Open, Each) ||
              Attempts[Of][Each] == (Round + 1) * AttemptsPerRound)
            continue;
          GoesOn = true;
          if (tryToMeet(Of, Each, Attempts[Of][Each]++))
            Open = GoalsOf(Tried.coverage(Of));
        }
      }
    }
  }

  /// Whether it has found an input that shows something new.
  bool tryToMeet(Side Of, Goal Wanted, unsigned Attempt) {
    const ArrayRef<Witness> Witnesses =
        Tried.coverage(Of).witnessesOf(Wanted.At);
    if (Witnesses.empty())
      return false;
    const Witness From = Witnesses[Attempt % Witnesses.size()];
    const Trials::KeptInput &Start = Tried.Kept[From.Input];
    if (!Traced || Traced->Of != Of || Traced->From.Input != From.Input ||
        Traced->From.Thread != From.Thread) {
      Traced.emplace(Of, From, Shapes.around(Start.Given, From.Thread, 1));
      Traced->Memory.emplace(Runs.memoryFor(Traced->Given));
      Traced->Steps.emplace(
          trace(Of, *Traced->Memory, From.Thread, Start.Work));
    }
    bool WasKept = false;
    for (const Solution &Each :
         solve(Runs.ptx(Of), Tried.flow(Of), *Traced->Steps, *Traced->Memory,
               Wanted, Attempt, Runs.Work))
      if (!Tried.isOver())
        WasKept |= tryAround(Each.Changed, Each.Thread, threadsFor(From),
                             {.MostWork = usualWork()})
                       .WasKept;
    return WasKept;
  }

  void forceConditions(Conditions Which, uint64_t Until) {
    size_t Gaps = 0;
    for (unsigned InVain = 0; InVain < (Round + 1) * MostForcedRunsInVain &&
                              mayGoOn(Until) && !Tried.hasDoubt();
         ++InVain) {
      const size_t Left = countGaps();
      if (std::exchange(Gaps, Left) > Left)
        InVain = 0;
      std::vector<Witness> Starts = Tried.coverage(Before).startsForForcing();
      append_range(Starts, Tried.coverage(After).startsForForcing());
      if (Starts.empty())
        return;
      ++Seed;
      const Witness From =
          std::min(Starts[mix(Seed, 0) % Starts.size()],
                   Starts[mix(Seed, 1) % Starts.size()],
                   [](Witness A, Witness B) { return A.Work < B.Work; });
      const Trials::KeptInput &Start = Tried.Kept[From.Input];
      Tried.run(Shapes.around(Start.Given, From.Thread, threadsFor(From)),
                {.MostWork = usualWork(), .Forces = ForcingPlan{Which, Seed}});
    }
  }

  struct TracedThread {
    Side Of;
    Witness From;
    Input Given;
    std::optional<InputMemory> Memory;
    std::optional<Trace> Steps;
    TracedThread(Side Of, Witness From, Input Given)
        : Of(Of), From(From), Given(std::move(Given)) {}
  };

  unsigned Round = 0;
  size_t Shrunk = 0; ///< The kept inputs that tryInsideArrays has seen.

  std::array<std::map<Goal, unsigned>, 2> Attempts;
  std::optional<TracedThread> Traced; ///< The latest, as many goals share one.
  uint64_t Seed = 0;
};

} // namespace

ResultsCheck searchInputs(Runner &Runs, Launches Shapes, Strictness Compares,
                          bool PointersMayOverlap) {
  InputSearch Search(Runs, std::move(Shapes), Compares);
  return Compares == Strictness::WithinTolerance
             ? Search.reachStores()
             : Search.run(PointersMayOverlap);
}

std::optional<ResultsCheck::ExecutedCounts> countOnFewInputs(Runner &Runs,
                                                             Launches Shapes) {
  return InputSearch(Runs, std::move(Shapes), Strictness::EveryBit).count();
}

std::deque<Trials::KeptInput> findCoveringInputs(Runner &Runs,
                                                 Launches Shapes) {
  InputSearch Search(Runs, std::move(Shapes), Strictness::WithinTolerance);
  Search.reachStores();
  return Search.takeInputs();
}

} // namespace regtrim::emu
