// Runs `fix` on behalf of `explain` and `check`, which show what it found.
#pragma once

#include "regtrim/Commands/Check.h"
#include "regtrim/Commands/Commands.h"
#include "regtrim/Project/CodeBase.h"

namespace regtrim {

/// Searches as `fix` does, and tells each kernel of \p Result that has anything
/// to gain what was found. That the search fails is only a warning.
void suggestForExplanation(llvm::ArrayRef<std::string> Paths,
                           const Options &Common, const FixOptions &Fix,
                           Explanation &Result);

/// Attaches a patch to \p Gate, for --suggest and --fixable.
void suggestForGate(GateReport &Gate, const CodeBase &Base,
                    const GatePolicy &Wanted, const CheckOptions &Check);

} // namespace regtrim
