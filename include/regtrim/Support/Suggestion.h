#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace regtrim {

/// For a message about \p Typed: "did you mean 'x'?" if one of \p Known is
/// near, and otherwise a list of them all.
std::string suggestionFor(llvm::StringRef Typed,
                          llvm::ArrayRef<llvm::StringRef> Known);

} // namespace regtrim
