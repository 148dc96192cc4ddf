// How nvcc splits the flags that do not come from its command line. Neither way
// is a shell's: single quotes, `#` and `$` mean nothing.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace regtrim {

/// The arguments that mean to nvcc what the options file \p Text does. Absent
/// if a quote is left open, or a backslash comes last.
std::optional<std::vector<std::string>>
splitNvccOptionsFile(llvm::StringRef Text);

/// The same for $NVCC_PREPEND_FLAGS and $NVCC_APPEND_FLAGS.
std::optional<std::vector<std::string>> splitNvccVariable(llvm::StringRef Text);

} // namespace regtrim
