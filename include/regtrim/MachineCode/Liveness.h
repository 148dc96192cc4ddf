// Which registers are live at each instruction, from the reads and writes that
// nvdisasm marks. Its own count is the same in plain code, but too high in two
// places. It takes every call to use the whole calling convention, though ptxas
// fits a convention to each callee. And it keeps a register live above a write
// under a predicate, even if every read is under that predicate too.
#pragma once

#include "regtrim/MachineCode/Blocks.h"

namespace regtrim {

struct Liveness {
  struct OfFunction {
    int Held = 0; ///< The most that its callers hold while it runs.
    /// Its first instruction with the most live, and their number, with those
    /// of its callees but without those of its callers.
    size_t Peak = 0;
    int Most = 0;
  };

  /// By instruction: those that it reads or writes, or that outlive it. For a
  /// call with a Callee, only those that the callee leaves alone.
  std::vector<RegisterSet> At;
  /// By instruction: with what callers hold, and at a call what the callee
  /// adds.
  std::vector<int> Counts;
  std::vector<OfFunction> Functions;
};

/// Also makes each call read and write just what its callee does.
Liveness computeLiveness(SassListing &Listing, const BlockGraph &Graph);

} // namespace regtrim
