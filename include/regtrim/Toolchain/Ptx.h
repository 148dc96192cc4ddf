// Edits the register cap of a kernel in PTX.
#pragma once

#include "regtrim/Core/Candidate.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace regtrim {

/// \p Module with no kernel but \p Symbol, which has \p Cap in place of any cap
/// of its own. Absent if there is no such kernel.
std::optional<std::string>
cappedKernel(llvm::StringRef Module, llvm::StringRef Symbol, CapDirectives Cap);

} // namespace regtrim
