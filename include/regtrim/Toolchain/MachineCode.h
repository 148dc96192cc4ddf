#pragma once

#include "regtrim/Core/Figures.h"
#include "llvm/ADT/StringRef.h"

namespace regtrim {

/// Adds what the instructions of one function do to \p Into. Where the encoding
/// is not that of sm_70 and later, only their number is estimated.
void countWork(llvm::StringRef Instructions, StaticWork &Into);

} // namespace regtrim
