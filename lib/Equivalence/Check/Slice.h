// Part of a trace, evaluated again with other values for its inputs.
#pragma once

#include "../Run/Trace.h"

namespace regtrim::emu {

/// A node of a trace that is an input, and a value to try for it.
struct Change {
  uint32_t Node = 0;
  uint64_t Bits = 0;
};

class Slice {
public:
  /// All that \p Roots are computed from. A load is an input, whatever its
  /// address is computed from.
  Slice(const Trace &Traced, llvm::ArrayRef<uint32_t> Roots);

  /// Lane N gets the Nth change, on top of the \p Current value of each node.
  /// Returns the work done.
  uint64_t evaluate(llvm::ArrayRef<uint64_t> Current,
                    llvm::ArrayRef<Change> Changes);
  uint64_t valueOf(uint32_t Node, unsigned Lane) const;
  /// With its modifiers.
  uint64_t argumentOf(uint32_t Node, unsigned Which, unsigned Lane) const;

  std::vector<uint32_t> Nodes; ///< In order.

private:
  const Trace &Traced;
  llvm::ArrayRef<uint64_t> Current;
  /// Of the nodes that a change reaches: the place in Values, counted from 1.
  std::vector<uint32_t> PlaceOf;
  std::vector<Lanes> Values;
};

} // namespace regtrim::emu
