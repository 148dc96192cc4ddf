// The text that the reader of SASS starts from.
#pragma once

#include <set>
#include <string>

namespace regtrim {

/// What nvdisasm and the cubin say of a kernel and of the functions that are
/// linked into it. nvdisasm gives lines or live ranges, but not both at once.
struct Disassembly {
  std::string WithLines, WithRanges;
  unsigned ParameterOffset = 0; ///< In constant bank 0.
  /// The offsets of the instructions that ptxas marks as spills or reloads.
  std::set<unsigned> Spills;
};

} // namespace regtrim
