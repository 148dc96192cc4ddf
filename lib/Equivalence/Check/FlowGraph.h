// The control flow of translated PTX, one instruction at a time.
#pragma once

#include "regtrim/Equivalence/Program.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace regtrim::emu {

class FlowGraph {
public:
  explicit FlowGraph(const Program &Ptx);

  /// Where a thread goes from \p At, given whether it passes the guard. A call
  /// leads both into its function and to what follows; a return leads nowhere.
  llvm::SmallVector<uint32_t, 2> successors(uint32_t At, bool Passes) const;

  /// From the kernel's start, along the ways that \p MayGo allows.
  llvm::BitVector
  reachable(llvm::function_ref<bool(uint32_t At, bool Passes)> MayGo) const;

  /// The instructions that lead to one of \p Targets without going round a
  /// loop, and without passing through \p Avoided.
  llvm::BitVector leadingTo(llvm::BitVector Targets,
                            const llvm::BitVector &Avoided = {}) const;

private:
  const Program &Ptx;
  std::vector<llvm::SmallVector<uint32_t, 2>> ForwardPredecessors;
};

} // namespace regtrim::emu
