// What a compiled kernel uses, and the occupancy that this allows.
#pragma once

#include "regtrim/Core/BlockCut.h"
#include "regtrim/Core/CompilerMessage.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace regtrim {

/// What a thread can have on any architecture.
constexpr int MostRegisters = 255;

/// Counts over the machine code, in which a loop counts once.
struct StaticWork {
  int Instructions = 0;
  int Loads = 0; ///< From global memory.
  /// How often a thread waits for such loads, one wait after another.
  int LoadWaits = 0;
  int ScratchAccesses = 0; ///< To local and shared memory.
};

/// What the compiler says one kernel needs. Sizes are in bytes.
struct Resources {
  int Registers = 0;
  int SpillStores = 0;
  int SpillLoads = 0;
  int Stack = 0;
  int Shared = 0;
  /// Dynamic shared memory that a patch adds to each launch.
  int AddedDynamicShared = 0;
  int Barriers = 0;
  /// Sums over the functions that the kernel calls out of line.
  int CalleeSpillStores = 0;
  int CalleeSpillLoads = 0;
  int CalleeStack = 0;
  int CodeBytes = 0;
  StaticWork Work = {};
  std::string CodeHash;
  /// Of the code and data that a link gives it from other units, if any.
  std::string ImportsHash;
  /// Where the machine code and the PTX are, if kept, and its name in them.
  std::string CubinPath, PtxPath, Symbol;
  std::string AssembledPath; ///< What ptxas made of the PTX that is kept.
  /// A hash of the initial values of the variables and literals in its unit.
  std::string InitialData;
  /// The counts precede a link that may raise them.
  bool Provisional = false;
  std::vector<CompilerMessage> Messages = {};
  BlockCut Cut = {}; ///< What a patch does to the blocks of each launch.
  /// The kernels that a patch launches after this one, to do the rest of its
  /// work. The figures cover them all.
  std::vector<std::string> LaterSymbols = {};
  /// The function whose registers a link gave the kernel, if any. OwnRegisters
  /// is then what the kernel needs itself.
  std::string HeaviestCallee = {};
  int OwnRegisters = 0;

  /// Spill traffic of the kernel and its callees. Under shared-memory spilling
  /// ptxas can print negative bytes, which count as none.
  int spillBytes() const {
    return std::max(SpillStores, 0) + std::max(SpillLoads, 0) +
           std::max(CalleeSpillStores, 0) + std::max(CalleeSpillLoads, 0);
  }
  /// The part of that which is stored, and which --max-spill counts.
  int storedSpillBytes() const {
    return std::max(SpillStores, 0) + std::max(CalleeSpillStores, 0);
  }
  int stackBytes() const { return Stack + CalleeStack; }
};

/// The most registers with which a number of blocks fits on a multiprocessor.
struct OccupancyStep {
  int Registers = 0;
  int Blocks = 0;
  int Warps = 0;
};

struct Occupancy {
  int Blocks = 0;
  int Warps = 0;
  int MaxWarps = 0;
  std::vector<std::string> LimitedBy;
  /// The present step, then the better ones that fewer registers would reach.
  std::vector<OccupancyStep> Steps;
  /// The largest block that this many registers allow.
  int LargestBlock = 0;
  /// Static shared memory that can be added without losing a block, or putting
  /// a launch at risk.
  int SpareShared = 0;

  double fraction() const { return static_cast<double>(Warps) / MaxWarps; }
  std::optional<OccupancyStep> nextStep() const {
    for (const OccupancyStep &Step : Steps)
      if (Step.Blocks > Blocks)
        return Step;
    return std::nullopt;
  }
};

struct Figures {
  Resources Used;
  /// Absent for an architecture that the occupancy calculator does not know.
  std::optional<Occupancy> Resident;
  /// Why each of the launches that cannot start fails.
  std::vector<std::string> FailedLaunches = {};
  /// Its `setmaxnreg` hands out the registers that it starts with.
  bool SetsRegisterCount = false;

  int warps() const { return Resident ? Resident->Warps : 0; }
};

} // namespace regtrim
