// The launches and the ranges of values that a comparison starts from.
#pragma once

#include "../Run/Input.h"
#include "regtrim/Equivalence/CompareBuilds.h"

namespace regtrim::emu {

/// How many different ranges of values there are to start from.
constexpr unsigned RangeCount = 4;

class Launches {
public:
  Launches(const Program &Original, const Program &Edited,
           const LaunchFacts &Known);

  /// The shapes to try, the likeliest first. Empty if no block suits both
  /// builds.
  std::vector<Dim3> Blocks;
  bool BlocksAreKnown = false;
  /// Whether threads wait for each other, so that a whole block must run.
  bool ThreadsCooperate = false;
  /// Whether it compares and swaps, as Kokkos's teams do for scratch memory.
  bool MayWaitForLock = false;
  /// A bit for each axis of the grid on which only the first block has work.
  uint8_t AxesOfOneBlock = 0;

  /// A bit for each of threadIdx.x to blockIdx.z that can matter.
  uint8_t indicesInUse() const;
  /// A whole block. \p Variety picks the ranges, the grid and the seed.
  Input input(Dim3 Block, unsigned Variety) const;
  /// With the arguments that the program is known to pass.
  std::vector<Input> realInputs() const;
  /// Runs only \p Count threads, among them \p Thread, where that is possible.
  Input around(Input Whole, uint32_t Thread, uint32_t Count) const;

  /// Makes later inputs' grids so large that a loop which strides over the grid
  /// ends at once. False if that changes nothing.
  bool widenGrid() { return ReadsGridSize && !std::exchange(GridIsWide, true); }
  /// The same for a loop that waits for a lock.
  bool freeLocks() {
    return MayWaitForLock && !std::exchange(LocksAreFree, true);
  }
  /// Makes their sizes multiples of the block, for a barrier in a loop that
  /// strides over the block.
  bool fillBlocks() { return !std::exchange(SizesFillBlocks, true); }
  /// Those that the code tests other integers for.
  llvm::ArrayRef<int64_t> soughtIntegers() const { return Sought; }

private:
  void readCode(const Program &Code);

  std::map<uint64_t, Input::ChosenValue> Arguments;
  std::array<bool, 3> UsesBlockAxis = {}, UsesGridAxis = {};
  bool ReadsGridSize = false, GridIsWide = false, LocksAreFree = false,
       SizesFillBlocks = false;
  std::vector<int64_t> Sought;
  std::vector<Extent> Parameters;
  std::vector<ExampleLaunch> Examples;
};

} // namespace regtrim::emu
