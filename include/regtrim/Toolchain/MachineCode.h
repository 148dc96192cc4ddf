// Counts instructions and spills in machine code, with no disassembler.
#pragma once

#include "regtrim/Core/Figures.h"
#include "llvm/ADT/StringRef.h"

#include <set>

namespace regtrim {

/// Adds what the instructions of one function do to \p Into. Where the encoding
/// is not that of sm_70 and later, only their number is estimated.
void countWork(llvm::StringRef Instructions, StaticWork &Into);

/// The bytes that spills and reloads move, each instruction counted once.
struct SpillTraffic {
  int LocalStores = 0, LocalLoads = 0, Shared = 0;
};

/// Of the instructions at \p Offsets, in the encoding of sm_70 and later.
SpillTraffic countSpills(llvm::StringRef Instructions,
                         const std::set<unsigned> &Offsets);

} // namespace regtrim
