// Guesses block shapes from the axes that a kernel reads, and picks values that
// real programs might pass.
#include "Launches.h"

#include "../Run/Observations.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr uint32_t AmpleSharedBytes = 1 << 17;
constexpr size_t MostSought = 64;

// Small sizes keep loops short. Positive floats near 1 keep roots and
// logarithms finite. Distinct elements keep threads from writing to one place.
constexpr std::array<ValueRanges, RangeCount> Ranges = {{
    {.Settings = {6, 15}, .Elements = {0, 100'000}, .Exponents = {-1, 1}},
    {.Settings = {33, 71},
     .Elements = {0, 6},
     .Exponents = {-4, 4},
     .FloatsHaveSigns = true},
    {.Settings = {1, 6}, .Elements = {-2, 4}, .Exponents = {-7, 0}},
    {.Settings = {300, 1300}, .Elements = {0, 40}, .Exponents = {-2, 7}},
}};

std::vector<Dim3> usualBlocks(unsigned Axes) {
  if (Axes == 1)
    return {{128, 1, 1}, {256, 1, 1}, {64, 1, 1},
            {32, 1, 1},  {512, 1, 1}, {1024, 1, 1}};
  if (Axes == 2)
    return {{16, 8, 1}, {16, 16, 1}, {32, 8, 1}, {8, 8, 1},
            {32, 4, 1}, {32, 16, 1}, {32, 32, 1}};
  return {{16, 4, 2}, {8, 8, 4}, {4, 4, 4}, {8, 8, 8}, {16, 4, 4}, {32, 4, 4}};
}

} // namespace

void Launches::readCode(const Program &Code) {
  for (const Instruction &Step : Code.Code) {
    ThreadsCooperate |= Step.Does >= Op::Shuffle && Step.Does <= Op::Arrive;
    MayWaitForLock |= Step.comparesAndSwaps();
    for (const Operand &Each : Step.Args)
      if (Each.isRegister() && Each.Value < LaneId) {
        (Each.Value / 3 % 2 ? UsesGridAxis : UsesBlockAxis)[Each.Value % 3] =
            true;
        ReadsGridSize |= Each.Value >= GridDim;
      }
    if (const int64_t Constant =
            SignExtend64(Step.Args[1].Value, bitsOf(Step.Of));
        Step.Does == Op::Compare && Step.IsCondition && !isFloat(Step.Of) &&
        !isOrdering(Step) && !Step.Args[1].isRegister() &&
        Sought.size() < MostSought && !is_contained(Sought, Constant))
      Sought.push_back(Constant);
  }
}

Launches::Launches(const Program &Original, const Program &Edited,
                   const LaunchFacts &Known)
    : Parameters(Original.Parameters), Examples(Known.Examples) {
  uint32_t Most = std::min(Known.MostThreads.value_or(1024), 1024U);
  bool IsBounded = Known.MostThreads.has_value();
  std::vector<Dim3> Given = Known.Blocks;
  for (const Program *Code : {&Original, &Edited}) {
    Most = std::min(Most, Code->MostThreads.value_or(Most));
    IsBounded |= Code->MostThreads.has_value();
    if (Code->RequiredBlock)
      Given = {*Code->RequiredBlock};
  }
  // Along an axis that the original ignores, threads would repeat each other's
  // work, and race.
  readCode(Original);
  const unsigned Axes = UsesBlockAxis[2] ? 3 : UsesBlockAxis[1] ? 2 : 1;
  // Kokkos lays ranges and teams along y.
  const bool IsAlongY =
      UsesBlockAxis[1] && (!UsesBlockAxis[0] || MayWaitForLock);
  readCode(Edited);
  BlocksAreKnown =
      !Given.empty() &&
      (Known.BlocksAreAll || Original.RequiredBlock || Edited.RequiredBlock);
  for (const auto [Number, Each] : enumerate(Original.Parameters))
    if (const auto Found = Known.Arguments.find(Number);
        Found != Known.Arguments.end() && Each.Bytes <= 8)
      Arguments[ParameterAddress + Each.Begin] = {
          .Bits = static_cast<uint64_t>(Found->second),
          .Bytes = Each.Bytes,
          .IsFixed = true};
  if (!BlocksAreKnown) {
    Given = usualBlocks(Axes);

    // A bound is most often the size itself.
    if (IsBounded) {
      Given.push_back(Axes == 1 || Most % 2 ? Dim3{Most, 1, 1}
                                            : Dim3{Most / 2, 2, 1});
      std::ranges::stable_partition(
          Given, [&](const Dim3 &Each) { return volume(Each) == Most; });
    }
    if (IsAlongY)
      Given.insert(Given.begin(), {1, Known.LikelyThreads.value_or(128), 1});
    else if (Known.LikelyThreads)
      Given.insert(Given.begin(), {*Known.LikelyThreads, 1, 1});
    Given.insert(Given.begin(), Known.Blocks.begin(), Known.Blocks.end());
  }
  for (const Dim3 &Each : Given)
    if (max_element(Each)[0] <= Most && volume(Each) && volume(Each) <= Most &&
        !is_contained(Blocks, Each))
      Blocks.push_back(Each);
}

Input Launches::input(Dim3 Block, unsigned Variety) const {
  Input Made = {.Shape = {.Block = Block,
                          .DynamicShared = AmpleSharedBytes,
                          .BlockIsKnown = BlocksAreKnown,
                          .Threads = volume(Block)},
                .Ranges = Ranges[Variety % RangeCount],
                .Seed = mix(Variety, 0),
                .Chosen = Arguments};
  Made.Ranges.LocksAreFree = LocksAreFree;
  if (SizesFillBlocks)
    Made.Ranges.Settings = {.Low = 1, .End = 3, .Unit = volume(Block)};
  for (const unsigned Axis : {0, 1, 2}) {
    if (!UsesGridAxis[Axis])
      continue;
    // Only with large sizes is there work for a later block.
    Made.Shape.BlockIndex[Axis] =
        Variety % RangeCount == RangeCount - 1 ? 2 + Axis % 2 : 0;
    Made.Shape.Grid[Axis] =
        Made.Shape.BlockIndex[Axis] + 1 + mix(Made.Seed, Axis) % 3;
    if (GridIsWide)
      Made.Shape.Grid[Axis] += count(UsesGridAxis, true) > 1 ? 1 << 8 : 1 << 15;
  }
  return Made;
}

std::vector<Input> Launches::realInputs() const {
  std::vector<Input> Inputs;
  for (const ExampleLaunch &Each : Examples) {
    const bool HasBlock = Each.Block && is_contained(Blocks, *Each.Block);
    Input &Made =
        Inputs.emplace_back(input(HasBlock ? *Each.Block : Blocks.front(), 1));
    Made.Shape.Grid = Each.Grid.value_or(Made.Shape.Grid);
    for (const unsigned Axis : {0, 1, 2})
      Made.Shape.BlockIndex[Axis] = Made.Shape.Grid[Axis] / 2;
    for (const auto &[Number, Offset, Bits] : Each.Arguments)
      if (Number < Parameters.size() && Offset < Parameters[Number].Bytes)
        Made.Chosen.try_emplace(
            ParameterAddress + Parameters[Number].Begin + Offset, Bits,
            std::min(Parameters[Number].Bytes - Offset, 4U));
  }
  return Inputs;
}

uint8_t Launches::indicesInUse() const {
  uint8_t Bits = 0;
  for (const unsigned Axis : {0, 1, 2})
    Bits |=
        (UsesBlockAxis[Axis] && !ThreadsCooperate && Blocks.front()[Axis] > 1)
            << (ThreadIdx + Axis) |
        UsesGridAxis[Axis] << (BlockIdx + Axis);
  return Bits & ~(AxesOfOneBlock << BlockIdx);
}

Input Launches::around(Input Whole, uint32_t Thread, uint32_t Count) const {
  if (ThreadsCooperate)
    return Whole;
  Launch &Shape = Whole.Shape;
  Shape.FirstThread = alignDown(Thread, Count);
  Shape.Threads = std::min(Count, volume(Shape.Block) - Shape.FirstThread);
  return Whole;
}

} // namespace regtrim::emu
