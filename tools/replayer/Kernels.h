// What the replayer passes to its kernels.
#pragma once

#include "regtrim/Recording/ElementDifference.h"

namespace regtrim {

/// A page at its recorded address, and a copy of it elsewhere.
struct PagePair {
  uint64_t Live, Copy;
};

/// The part of a region that lies in one page.
struct Piece {
  uint64_t Actual, Expected, Bytes;
  ElementType Type;
  unsigned Tally;
};

/// Every kernel has blocks of this size, this many for each item of its list.
enum : unsigned { HelperThreads = 256, BlocksPerItem = 16 };

} // namespace regtrim
