// Works out which units an edit can affect, so that searches can run apart.
#pragma once

#include "regtrim/Project/CodeBase.h"

namespace regtrim {

/// Units of a code base that no edit outside them can change, and whose own
/// edits change nothing outside.
struct UnitGroup {
  std::vector<size_t> Units;
  /// A measure of the work; 0 if there is nothing to search for.
  size_t Weight = 0;
};

/// The files that a search for \p Kernels may edit.
std::set<std::string> filesToEdit(const CodeBase &Base,
                                  const std::set<FunctionId> &Kernels);

/// Covers the selected kernels, heaviest first. Only those in \p Searched lead
/// to edits.
std::vector<UnitGroup> independentGroups(const CodeBase &Base,
                                         const std::set<FunctionId> &Searched);

/// The units of all the groups, if every selected kernel is searched.
std::vector<size_t> unitsToEdit(const CodeBase &Base);

/// The share of \p Part, which is about as much work as any other's.
std::vector<UnitGroup> shareOf(std::vector<UnitGroup> Groups, Shard Part);

} // namespace regtrim
