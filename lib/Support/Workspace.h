#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace regtrim {

/// The directory for all of this process's temporary files, which goes at
/// shutdown. The first call also removes those of runs that were killed.
llvm::Expected<std::string> workspace();

} // namespace regtrim
