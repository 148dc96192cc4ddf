// The sums that ptxas may fuse with a multiply, and those of them that two
// builds visibly fuse alike.
#pragma once

#include "regtrim/Equivalence/CompareBuilds.h"
#include "llvm/ADT/BitVector.h"

namespace regtrim::emu {

/// The instructions that ptxas may merge with a multiply whose result they
/// read. Both have no rounding named.
llvm::BitVector findFusable(const Program &Ptx);

/// Those of them that need not be run, in two builds whose PTX is equal. It is
/// none unless the machine code says which line of the PTX each part is from.
llvm::BitVector findFusedAlike(const TranslatedBuild &Before,
                               const TranslatedBuild &After);

} // namespace regtrim::emu
