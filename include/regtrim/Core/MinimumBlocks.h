// Turns a number of registers into the second argument of launch bounds.
#pragma once

#include "regtrim/Core/LaunchModel.h"

namespace regtrim {

/// A multiprocessor has four partitions of 16K registers, and grants a thread
/// its registers in eights: \p Registers is rounded down to that. \p Threads is
/// a whole number of warps.
inline int blocksThatFit(int Registers, int Threads) {
  return 4 * (512 / (Registers / 8 * 8)) / (Threads / WarpSize);
}

/// The minimum that holds such blocks to at most \p Registers.
inline int blocksForCap(int Registers, int Threads) {
  return std::max(blocksThatFit(Registers, Threads),
                  blocksThatFit(Registers + 8, Threads) + 1);
}

} // namespace regtrim
