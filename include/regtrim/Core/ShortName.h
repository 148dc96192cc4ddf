// Shortens the names of instantiations for people to read.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

/// \p Name with `...` for as many of its innermost template arguments as keep
/// it from fitting on a line.
std::string shortName(llvm::StringRef Name);

} // namespace regtrim
