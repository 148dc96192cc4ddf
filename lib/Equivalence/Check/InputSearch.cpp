// The search for inputs: a few made-up ones, then what the solver finds, then
// forced conditions for what is left, and last, pointers that overlap.
#include "InputSearch.h"

#include "Overlap.h"
#include "Solver.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

// In the units of Outcome::Work. They are counts and not times, so that the
// verdict does not depend on the machine.
constexpr uint64_t MostWork = 200'000'000, MostWorkPerRun = 24'000'000,
                   UsualWorkPerRun = 1'500'000;
constexpr unsigned AttemptsPerGoal = 4, MostForcedRunsInVain = 24;

using Conditions = ForcingPlan::Conditions;

class InputSearch {
public:
  InputSearch(Runner &Runs, Launches Shapes, Strictness Compares)
      : Runs(Runs), Tried(Runs, Compares), Shapes(std::move(Shapes)) {}

  ResultsCheck run(bool PointersMayOverlap) {
    tryMadeUpInputs();
    solveGoals(MostWork / 2, [](const Coverage &Of) {
      return Of.goals(/*ForEveryGap=*/false);
    });
    solveGoals(MostWork * 5 / 8, [&](const Coverage &Of) {
      return Of.goalsForIndices(Shapes.indicesInUse());
    });
    forceConditions(Conditions::OnFloats);
    solveGoals(MostWork * 7 / 8, [](const Coverage &Of) {
      return Of.goals(/*ForEveryGap=*/true);
    });
    for (const auto Which :
         {Conditions::OfBothBuilds, Conditions::All, Conditions::AllApart})
      forceConditions(Which);
    for (const Side Of : BothSides)
      for (const Goal Each : Tried.coverage(Of).changedConditions())
        for (unsigned Attempt = 0; Attempt < 2 && mayGoOn(); ++Attempt)
          tryToMeet(Of, Each, Attempt);
    tryAgainWithOtherValues();
    tryLargeIntegers();
    if (PointersMayOverlap)
      tryOverlaps();
    return Tried.verdict(Shapes.indicesInUse());
  }

  /// Values at a boundary, and forced paths, would go one way in one build and
  /// the other way in the other.
  ResultsCheck reachStores() {
    tryMadeUpInputs();
    solveGoals(MostWork / 2, [](const Coverage &Of) {
      std::vector<Goal> Goals = Of.goals(/*ForEveryGap=*/false);
      erase_if(Goals, std::mem_fn(&Goal::seeksBoundary));
      return Goals;
    });
    return Tried.verdict(0);
  }

  std::deque<Trials::KeptInput> takeInputs() { return std::move(Tried.Kept); }

private:
  bool mayGoOn(uint64_t Until = MostWork) const {
    return !Tried.isOver() && Runs.Work < Until;
  }

  uint64_t usualWork() const {
    uint64_t Most = 0;
    for (const Trials::KeptInput &Each : Tried.Kept)
      Most = std::max(Most, Each.Work);
    return std::min(std::max(UsualWorkPerRun, 2 * Most), MostWorkPerRun);
  }

  Trace trace(Side Of, InputMemory &Given, uint32_t Thread, uint64_t Work) {
    Trace Steps(Runs.ptx(Of), Given.Given.Shape, Thread);
    Runs.runUnfused(Of, Given, generously(Work), {.Traces = &Steps});
    return Steps;
  }

  static uint32_t threadsFor(Witness From) {
    return bit_floor(std::clamp<uint64_t>(UsualWorkPerRun / 4 / (From.Work + 1),
                                          1, WarpLanes));
  }

  /// Runs \p Count threads around \p Thread. One alone is cheaper, and has no
  /// races.
  TrialResult tryAround(const Input &Given, uint32_t Thread, uint32_t Count,
                        TrialOptions Options) {
    const TrialResult Result =
        Tried.run(Shapes.around(Given, Thread, Count), Options);
    if ((Result.Finished && Result.IsSound) || Shapes.ThreadsCooperate ||
        Count == 1 || !mayGoOn())
      return Result;
    return Tried.run(Shapes.around(Given, Thread, 1), Options);
  }

  /// With a wrong guess, threads that cooperate leave their arrays or race.
  void guessBlocks() {
    if (!Shapes.ThreadsCooperate)
      return Shapes.Blocks.resize(std::min<size_t>(Shapes.Blocks.size(), 2));
    std::pair<unsigned, Dim3> Best = {~0U, Shapes.Blocks.front()};
    for (const Dim3 &Block : Shapes.Blocks) {
      if (!Best.first || !mayGoOn(MostWork / 6))
        break;
      const Input Given = Shapes.input(Block, RangeCount + 2);
      Outcome Did;
      Runs.withSettledKinds([&](auto) {
        InputMemory Memory = Runs.memoryFor(Given);
        Did = Runs.runUnfused(Before, Memory, MostWorkPerRun / 3, {});
      });
      const unsigned Faults =
          2 * (Did.Hazards.contains(Hazard::OutsideArray) +
               Did.Hazards.contains(Hazard::UninitialisedUse) +
               (Did.Ends == Ending::Stuck)) +
          Did.Hazards.contains(Hazard::SharedRace);
      if (Faults < Best.first)
        Best = {Faults, Block};
    }
    Shapes.Blocks = {Best.second};
  }

  void tryMadeUpInputs() {
    if (!Shapes.BlocksAreKnown)
      guessBlocks();
    for (const uint64_t Allowed :
         {Shapes.ThreadsCooperate ? MostWorkPerRun / 2 : UsualWorkPerRun,
          MostWorkPerRun}) {
      const unsigned Count = std::max<size_t>(RangeCount, Shapes.Blocks.size());
      for (unsigned Variety = 0; Variety < Count && mayGoOn(MostWork / 2);
           ++Variety)
        tryAround(Shapes.input(Shapes.Blocks[Variety % Shapes.Blocks.size()],
                               Variety),
                  0, Allowed == MostWorkPerRun ? 1 : WarpLanes,
                  {.MostWork = Allowed, .Input = TrialOptions::Keeps::Always});
      if (!Tried.Kept.empty())
        break;
    }
    // One whole block shows races, and the conditions that only threadIdx
    // decides.
    if (Shapes.ThreadsCooperate || Tried.Kept.empty() || !mayGoOn())
      return;
    // The edges of a grid have their own conditions.
    if (popcount<unsigned>(Shapes.indicesInUse() >> BlockIdx) > 1)
      for (const unsigned Axis : {0, 1, 2}) {
        Input Corner = Shapes.input(Shapes.Blocks[0], RangeCount + 1);
        Corner.Shape.BlockIndex[Axis] =
            Shapes.indicesInUse() >> (BlockIdx + Axis) & 1;
        ++Corner.Shape.Grid[Axis];
        tryAround(Corner, 0, WarpLanes, {.MostWork = UsualWorkPerRun});
      }
    for (const unsigned Variety : {RangeCount - 1, RangeCount + 1, RangeCount})
      if (Tried
              .run(Shapes.input(Shapes.Blocks[0], Variety),
                   {.MostWork = 2 * UsualWorkPerRun})
              .Finished)
        break;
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
              Attempts[Of][Each] == AttemptsPerGoal)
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

  void forceConditions(Conditions Which) {
    size_t Gaps = 0;
    for (unsigned InVain = 0;
         InVain < MostForcedRunsInVain && mayGoOn() && !Tried.hasDoubt();
         ++InVain) {
      const size_t Left = Tried.coverage(Before).gaps().size() +
                          Tried.coverage(After).gaps().size();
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

  /// The solver leaves odd values behind, on which different code may agree.
  void tryAgainWithOtherValues() {
    for (size_t Number = Tried.Kept.size(); Number-- && mayGoOn();) {
      Input Again = Tried.Kept[Number].Given;
      if (Again.Chosen.empty())
        continue;
      Again.Seed = mix(Again.Seed, 1);
      Tried.run(Again, {.MostWork = usualWork()});
    }
  }

  /// Small integers keep indices in range, but say nothing of the high bits.
  void tryLargeIntegers() {
    for (size_t Number = 0;
         Number < Tried.Kept.size() && mayGoOn(MostWork * 9 / 8); ++Number)
      for (const auto Which :
           {&ValueRanges::Elements, &ValueRanges::Settings}) {
        const Trials::KeptInput &Start = Tried.Kept[Number];
        Input Large = Shapes.around(Start.Given, Start.Storer, 1);
        Large.Ranges.*Which = {0, 0};
        if (!Tried.isOver())
          Tried.run(Large, {.MostWork = Start.Work + 20'000,
                            .Input = TrialOptions::Keeps::Never});
      }
  }

  void tryOverlaps() {
    size_t Count = 0;
    for (size_t Number = 0; Number < Tried.Kept.size() &&
                            Count < 2 * RangeCount && !Tried.isOver();
         ++Number) {
      const Trials::KeptInput &Start = Tried.Kept[Number];
      const uint32_t Thread = Start.Storer;
      const Input Alone = Shapes.around(Start.Given, Thread, 1);
      InputMemory Memory = Runs.memoryFor(Alone);
      const Trace Was = trace(Before, Memory, Thread, Start.Work);
      const Trace Is = trace(After, Memory, Thread, Start.Work);
      for (const Input &Each : overlappingInputs(Was, Is, Memory))
        if (++Count, mayGoOn(MostWork * 5 / 4))
          Tried.run(Each, {.MostWork = usualWork(),
                           .Input = TrialOptions::Keeps::Never});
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

  Runner &Runs;
  Trials Tried;
  Launches Shapes;

  std::array<std::map<Goal, unsigned>, 2> Attempts;
  std::optional<TracedThread> Traced; ///< The latest, as many goals share one.
  uint64_t Seed = 0;
};

} // namespace

ResultsCheck searchInputs(Runner &Runs, Launches Shapes, Strictness Compares,
                          bool PointersMayOverlap) {
  InputSearch Search(Runs, std::move(Shapes), Compares);
  return Compares == Strictness::EveryBit ? Search.run(PointersMayOverlap)
                                          : Search.reachStores();
}

std::deque<Trials::KeptInput> findCoveringInputs(Runner &Runs,
                                                 Launches Shapes) {
  InputSearch Search(Runs, std::move(Shapes), Strictness::WithinTolerance);
  Search.reachStores();
  return Search.takeInputs();
}

} // namespace regtrim::emu
