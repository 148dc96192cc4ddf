// The inputs that are made up whole, from which the solver then starts.
#include "SearchState.h"

#include "Slice.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

/// With a wrong guess, threads that cooperate leave their arrays or race.
void guessBlocks(SearchState &Search) {
  auto &[Runs, Tried, Shapes, Began] = Search;
  if (!Shapes.ThreadsCooperate)
    return Shapes.Blocks.resize(std::min<size_t>(Shapes.Blocks.size(), 2));
  std::pair<unsigned, Dim3> Best = {~0U, Shapes.Blocks.front()};
  for (const Dim3 &Block : Shapes.Blocks) {
    if (!Best.first || !Search.mayGoOn(WorkPerRound / 6))
      break;
    Input Given = Shapes.input(Block, RangeCount + 2);
    Given.Ranges.LocksAreFree = true;
    Outcome Did;
    Runs.withSettledKinds([&](auto) {
      InputMemory Memory = Runs.memoryFor(Given);
      Did = Runs.runUnfused(Before, Memory, MostWorkPerRun / 3, {});
    });
    const unsigned Faults =
        2 * (Did.Hazards.contains(Hazard::OutsideArray) +
             Did.Hazards.contains(Hazard::UninitialisedUse) +
             (Did.Ends == Ending::Stuck ||
              (Did.Ends == Ending::OverBudget && Shapes.MayWaitForLock))) +
        Did.Hazards.contains(Hazard::SharedRace);
    if (Faults < Best.first)
      Best = {Faults, Block};
  }
  Shapes.Blocks = {Best.second};
}

void tryEachRange(SearchState &Search, uint64_t MostWork, uint32_t Threads) {
  Launches &Shapes = Search.Shapes;
  auto Finishes = [&](unsigned Variety) {
    return Search
        .tryAround(Shapes.input(Shapes.Blocks[Variety % Shapes.Blocks.size()],
                                Variety),
                   0, Threads,
                   {.MostWork = MostWork, .Input = TrialOptions::Keeps::Always})
        .Finished;
  };
  const unsigned Count = std::max<size_t>(RangeCount, Shapes.Blocks.size());
  for (unsigned Variety = 0;
       Variety < Count && Search.mayGoOn(WorkPerRound / 2); ++Variety) {
    bool HasEnded = Finishes(Variety);
    for (const auto Remedy : {&Launches::freeLocks, &Launches::widenGrid})
      if (!HasEnded && Search.Tried.Kept.empty() && (Shapes.*Remedy)())
        HasEnded = Finishes(Variety);
  }
}

/// One whole block shows races, and the conditions that only threadIdx decides.
void tryWholeBlock(SearchState &Search) {
  const Launches &Shapes = Search.Shapes;
  for (const unsigned Variety : {RangeCount - 1, RangeCount + 1, RangeCount})
    if (Search.Tried
            .run(Shapes.input(Shapes.Blocks[0], Variety),
                 {.MostWork = 2 * UsualWorkPerRun})
            .Finished)
      return;
}

/// The edges of a grid have their own conditions.
void tryEdgesOfGrid(SearchState &Search) {
  const Launches &Shapes = Search.Shapes;
  if (popcount<unsigned>(Shapes.indicesInUse() >> BlockIdx) < 2)
    return;
  for (const unsigned Axis : {0, 1, 2}) {
    Input Corner = Shapes.input(Shapes.Blocks[0], RangeCount + 1);
    Corner.Shape.BlockIndex[Axis] =
        Shapes.indicesInUse() >> (BlockIdx + Axis) & 1;
    ++Corner.Shape.Grid[Axis];
    Search.tryAround(Corner, 0, WarpLanes, {.MostWork = UsualWorkPerRun});
  }
}

/// Whether \p Thread stores nothing in this block and the later ones on \p
/// Axis, whatever the arguments, the memory and the grid.
bool staysIdle(SearchState &Search, const Input &Given, uint32_t Thread,
               unsigned Axis) {
  constexpr uint32_t MostBlocks = 1 << 16;
  const Input Alone = Search.Shapes.around(Given, Thread, 1);
  InputMemory Memory = Search.Runs.memoryFor(Alone);
  const Trace Steps = Search.trace(Before, Memory, Thread, UsualWorkPerRun);
  SmallVector<uint32_t> Guards;
  for (const Trace::Decision &Each : Steps.Decisions)
    if (Each.IsGuard && Each.Decider)
      Guards.push_back(Each.Decider);
  Slice Deciding(Steps, Guards);
  if (any_of(Steps.Accesses, std::mem_fn(&Trace::GlobalAccess::IsStore)) ||
      any_of(Deciding.Nodes, [&](uint32_t Number) {
        const Trace::Node &Each = Steps.Nodes[Number];
        return Each.isInput() && (Each.Step || Each.Place >= GridDim);
      }))
    return false;

  const auto Values =
      to_vector(map_range(Steps.Nodes, std::mem_fn(&Trace::Node::Bits)));
  for (uint32_t First = 1; First < MostBlocks; First += WarpLanes) {
    std::array<Change, WarpLanes> Blocks;
    for (const auto [Lane, Each] : enumerate(Blocks))
      Each = {BlockIdx + Axis + 1, First + Lane};
    Search.Runs.Work += Deciding.evaluate(Values, Blocks);
    for (const uint32_t Guard : Guards)
      for (const unsigned Lane : seq(WarpLanes))
        if (Lo_32(Deciding.valueOf(Guard, Lane)) != Lo_32(Values[Guard]))
          return false;
  }
  return true;
}

} // namespace

void trySingleWarps(SearchState &Search) {
  const Launches &Shapes = Search.Shapes;
  if (!Shapes.BlocksAreKnown)
    guessBlocks(Search);
  const uint64_t Usual =
      Shapes.ThreadsCooperate ? MostWorkPerRun / 2 : UsualWorkPerRun;
  tryEachRange(Search, Usual, WarpLanes);
  for (const Input &Each : Shapes.realInputs())
    if (Search.mayGoOn())
      Search.tryAround(
          Each, 0, WarpLanes,
          {.MostWork = Usual, .Input = TrialOptions::Keeps::Always});
  if (Search.Tried.Kept.empty() && Search.Tried.gotStuck() &&
      Search.Shapes.fillBlocks()) {
    tryEachRange(Search, Usual, WarpLanes);
    // Such round numbers hide too much, as that `m / 2` is not `(m + 1) / 2`.
    Search.Tried.trustOnlyFusion(
        "the original's threads wait for each other in "
        "vain unless its sizes suit the block");
  }
  if (Search.Tried.Kept.empty())
    tryEachRange(Search, MostWorkPerRun, 1);
}

void tryFirstInputs(SearchState &Search) {
  trySingleWarps(Search);
  if (Search.Shapes.ThreadsCooperate || Search.Tried.Kept.empty() ||
      !Search.mayGoOn())
    return;
  tryEdgesOfGrid(Search);
  tryWholeBlock(Search);
}

void tryFurtherInputs(SearchState &Search, unsigned Round) {
  constexpr unsigned PerRound = 12 * RangeCount;
  const Launches &Shapes = Search.Shapes;
  for (unsigned Number = 0;
       Number < PerRound && Search.mayGoOn(WorkPerRound / 4); ++Number) {
    Input Given = Shapes.input(Shapes.Blocks[0], Round * PerRound + Number);
    // Sizes that differ widely meet conditions such as `m + k < n`, and some
    // kernels need sizes that fill their blocks.
    const std::array<ValueRanges::Range, 3> Sizes = {
        {{.Low = 1, .End = 2048, .IsLogarithmic = true},
         {.Low = 1, .End = 24},
         {.Low = 1, .End = 4, .Unit = volume(Given.Shape.Block)}}};
    Given.Ranges.Settings = Sizes[Number % Sizes.size()];
    if (Number % 2)
      Given.Ranges.SoughtElements = Shapes.soughtIntegers();
    else if (Number % RangeCount)
      Given.Ranges.Elements = {1, 3};
    Search.tryAround(Given, 0, WarpLanes, {.MostWork = Search.usualWork()});
  }
}

void trySecondBlocks(SearchState &Search) {
  Launches &Shapes = Search.Shapes;
  const Trials::KeptInput *Storing = Search.Tried.firstThatStoresFloats();
  if (!Storing)
    return;
  const Input First = Storing->Given;
  const uint32_t Storer = Storing->Storer;
  for (const unsigned Axis : {0, 1, 2}) {
    if (!(Shapes.indicesInUse() >> (BlockIdx + Axis) & 1) ||
        !Search.lacks(Gap::Kind::Index) || !Search.mayGoOn())
      continue;
    Input Second = First;
    Launch &Shape = Second.Shape;
    Shape.BlockIndex[Axis] = 1;
    ++Shape.Grid[Axis];
    // The shape is a guess, and the real one may be smaller.
    if (!Shapes.BlocksAreKnown && !Shapes.ThreadsCooperate)
      Shape.Block[Axis] = std::min(Shape.Block[Axis], 2U);
    Shape.FirstThread = 0;
    Shape.Threads = volume(Shape.Block);
    const TrialResult Ran =
        Search.Tried.run(Second, {.MostWork = MostWorkPerRun});
    if (!Shapes.BlocksAreKnown || Shapes.Blocks.size() > 1 || !Ran.Finished ||
        !Ran.IsSound)
      continue;
    // The thread that stored, moved to the start of the block on this axis.
    const uint32_t Stride =
        (Axis > 0 ? Shape.Block[0] : 1) * (Axis > 1 ? Shape.Block[1] : 1);
    const uint32_t Thread =
        Storer - Stride * Shape.registerValue(ThreadIdx + Axis, Storer);
    Shapes.AxesOfOneBlock |= staysIdle(Search, Second, Thread, Axis) << Axis;
  }
}

} // namespace regtrim::emu
