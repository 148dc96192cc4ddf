// Gives one program for a kernel that a patch launches in another way, so that
// it can run on the original's launches.
#pragma once

#include "regtrim/Core/BlockCut.h"
#include "regtrim/Equivalence/Program.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace regtrim::emu {

/// Each thread sees the indices that it has once its block is cut. Fails if the
/// threads of \p Kernel work together.
llvm::Expected<Program> inSmallerBlocks(Program Kernel, BlockCut Cut);

/// Each thread runs \p Kernels one after another. That is what launching them
/// in turn does, unless threads work together, and then it fails.
llvm::Expected<Program> inSequence(llvm::ArrayRef<Program> Kernels);

} // namespace regtrim::emu
