// The basic blocks of a kernel's machine code.
#pragma once

#include "regtrim/MachineCode/Sass.h"
#include "llvm/ADT/BitVector.h"

namespace regtrim {

/// The basic blocks of a listing. A call does not end one.
struct BlockGraph {
  struct Block {
    size_t Begin = 0, End = 0;
    llvm::SmallVector<size_t, 2> Next, Previous;
  };
  std::vector<Block> Blocks;
  std::vector<size_t> BlockOf; ///< By instruction.

  explicit BlockGraph(const SassListing &Listing);

  /// The blocks of the innermost loop that holds \p Inner; none if no loop
  /// does.
  llvm::BitVector loopAround(size_t Inner) const;
};

} // namespace regtrim
