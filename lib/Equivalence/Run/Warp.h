// The registers of 32 threads, and the instructions that they run side by side.
#pragma once

#include "Interpreter.h"

namespace regtrim::emu {

/// What the warps of a block have in common.
struct BlockState {
  const Program &Code;
  const Launch &Shape;
  const RunOptions &Options;
  Outcome &Result;
  Memory Space;
  uint32_t Phase = 0; ///< How many barriers it has passed.
};

class Warp {
public:
  Warp(BlockState &Block, uint32_t Number);

  /// The lanes of \p Mask that the instruction's guard lets through.
  uint32_t applyGuard(uint32_t At, uint32_t Mask);
  /// Runs an instruction that neither jumps nor waits.
  void execute(uint32_t At, uint32_t Mask);

  uint64_t read(const Operand &From, unsigned Lane) const;
  void write(const Operand &To, unsigned Lane, Value What);
  uint32_t threadOf(unsigned Lane) const { return Number * WarpLanes + Lane; }

  const uint32_t Number;
  uint32_t Phase = 0; ///< How often it has synchronised.

private:
  void gather(const Instruction &Step, uint32_t Mask);
  void scatter(const Operand &To);
  void compute(const Instruction &Step, uint32_t At);
  void observe(const Instruction &Step, uint32_t At, uint32_t Mask);
  void access(const Instruction &Step, uint32_t At);
  void exchange(const Instruction &Step, uint32_t At, uint32_t Mask);
  void print(uint32_t At);
  Value argument(unsigned Which, unsigned Place) const {
    return {In[Which][Place], InCame[Which][Place]};
  }
  Trace *traceOf(uint32_t Thread) const;

  BlockState &Block;
  const PtxTracking *const Ptx;
  std::vector<std::array<uint32_t, WarpLanes>> Bits, Came; ///< By register.

  // The instruction at hand, with its lanes packed into the first Count places.
  unsigned Count = 0;
  std::array<uint8_t, WarpLanes> LaneAt = {};
  Arguments In = {};
  ArgumentHistories InCame = {};
  Lanes Out = {};
  HistoryLanes OutCame = {};
};

/// Calls \p Visit with the number of each lane in \p Mask.
template <typename Visitor> void forEachLane(uint32_t Mask, Visitor Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(static_cast<unsigned>(llvm::countr_zero(Mask)));
}

} // namespace regtrim::emu
