// Finds an order of a block's statements in which fewer values are live.
#pragma once

#include "Dependences.h"

namespace regtrim {

/// The numbers of the nodes, in a better order than the written one. It is
/// absent unless the most registers that are live at once fall clearly.
std::optional<std::vector<size_t>>
orderWithLessPressure(const DependenceGraph &Graph);

/// By node, whether it need not move for the block to be in \p Order.
std::vector<bool> mostThatCanStay(llvm::ArrayRef<StatementNode> Nodes,
                                  llvm::ArrayRef<size_t> Order);

} // namespace regtrim
