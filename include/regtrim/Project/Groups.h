#pragma once

#include "regtrim/Project/CodeBase.h"

namespace regtrim {

/// Members of a code base that no edit outside them can change, and whose own
/// edits change nothing outside.
struct UnitGroup {
  std::vector<size_t> Members;
  /// A measure of the work; 0 if there is nothing to search for.
  size_t Weight = 0;
};

/// Covers the selected kernels, heaviest first. Only those in \p Searched lead
/// to edits.
std::vector<UnitGroup> independentGroups(const CodeBase &Base,
                                         const std::set<FunctionId> &Searched);

/// The share of \p Part, which is about as much work as any other's.
std::vector<UnitGroup> shareOf(std::vector<UnitGroup> Groups, Shard Part);

} // namespace regtrim
