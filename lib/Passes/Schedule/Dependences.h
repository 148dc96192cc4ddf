// Which statements of a block must keep their order, and which values each
// needs in registers.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// One item of the block.
struct StatementNode {
  bool CanMove = false;
  std::vector<size_t> After;  ///< The nodes that must come before it.
  std::vector<size_t> Values; ///< Those that it makes or uses.
};

/// What a variable holds between two writes, or an element that is loaded. It
/// is live from the first of its nodes to the last.
struct HeldValue {
  int Registers = 0;
  bool IsLiveAtStart = false, IsLiveAtEnd = false;
};

struct DependenceGraph {
  std::vector<StatementNode> Nodes;
  std::vector<HeldValue> Values;
};

/// Empty for a block that is too short or too long to reorder. The nodes that
/// cannot move, the last among them, keep their order.
DependenceGraph dependencesIn(const Block &In, const FunctionView &Function);

} // namespace regtrim
