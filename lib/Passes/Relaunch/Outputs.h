// Divides the stores of a kernel into groups that can be computed apart.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Pointer parameters, and all the stores through them. Nothing outside the
/// group depends on what they point to.
struct OutputGroup {
  std::vector<const Local *> Pointers;
  std::vector<unsigned> Stores; ///< Where each statement starts.
};

/// Puts the groups in \p Into, by their first stores. Refuses a kernel that
/// writes memory in any other way.
Legality findOutputGroups(const FunctionView &Kernel,
                          std::vector<OutputGroup> &Into);

} // namespace regtrim
