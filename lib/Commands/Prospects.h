#pragma once

#include "regtrim/Commands/Explain.h"

namespace regtrim {

/// Searches as `fix` does, and tells each kernel of \p Result that has anything
/// to gain what was found. That the search fails is only a warning.
void addProspects(llvm::ArrayRef<std::string> Paths, const Options &Common,
                  const FixOptions &Fix, Explanation &Result);

} // namespace regtrim
