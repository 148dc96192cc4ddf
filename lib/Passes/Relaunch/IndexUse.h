// Whether a kernel can tell how its threads are divided into blocks.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

struct IndexUse {
  /// By axis. It is legal if the kernel sees only a thread's place in the whole
  /// grid, and the size of that grid.
  std::array<Legality, 3> IgnoresBlocks = {legal(), legal(), legal()};
  /// It computes that place along x in 32 bits, and in no other way.
  bool IsNarrow = true;
};

IndexUse readIndexUse(const FunctionView &Kernel);

} // namespace regtrim
