// Changes an input so that one thread goes another way at a guard or condition.
// It searches along one input at a time, evaluating only the traced
// instructions that matter. What it finds is a guess until it has been run.
#pragma once

#include "Coverage.h"
#include "Slice.h"

namespace regtrim::emu {

struct Solution {
  Input Changed;
  uint32_t Thread = 0;
};

/// \p Traced ran on \p From. Its cost is added to \p Work.
llvm::SmallVector<Solution, 2> solve(const Program &Ptx, const FlowGraph &Flow,
                                     const Trace &Traced,
                                     const InputMemory &From, Goal Wanted,
                                     unsigned Attempt, uint64_t &Work);

/// Makes a change, and then those that still lead the thread to the condition
/// at \p Visit, which is a place in the trace's decisions.
std::optional<Solution> solveAfter(const Program &Ptx, const FlowGraph &Flow,
                                   const Trace &Traced, const InputMemory &From,
                                   size_t Visit, Change Made, uint64_t &Work);

/// Makes the inputs behind the address of the access \p At as small as they can
/// be while the thread goes the same way. Absent if none can be smaller.
std::optional<Solution> shrinkAddress(const Trace &Traced,
                                      const InputMemory &From, uint32_t At,
                                      uint64_t &Work);

} // namespace regtrim::emu
