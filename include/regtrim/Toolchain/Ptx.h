// Takes kernels out of a module of PTX, and edits their register caps.
#pragma once

#include "regtrim/Core/Candidate.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace regtrim {

/// The symbols of the kernels in \p Module.
std::vector<std::string> kernelsIn(llvm::StringRef Module);

/// \p Module with no kernels but \p Symbols. If there is a \p Cap, they have it
/// in place of their own. Absent if one of them is not there.
std::optional<std::string> onlyKernels(llvm::StringRef Module,
                                       llvm::ArrayRef<std::string> Symbols,
                                       std::optional<CapDirectives> Cap);

} // namespace regtrim
