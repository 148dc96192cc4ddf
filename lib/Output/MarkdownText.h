#pragma once

#include "llvm/ADT/StringRef.h"

namespace regtrim {

/// Character references are text in every dialect, and in a table's cell too.
std::string plain(llvm::StringRef Text);

} // namespace regtrim
