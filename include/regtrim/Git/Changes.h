#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <set>
#include <string>

namespace regtrim {

/// The real paths in the git work tree around \p Directory that differ from
/// \p Revision, committed or not. A submodule counts as one.
llvm::Expected<std::set<std::string>> changedSince(llvm::StringRef Revision,
                                                   llvm::StringRef Directory);

} // namespace regtrim
