// Tells whether two versions of a unit differ only in hints to the compiler:
// unroll pragmas and register caps.
#pragma once

#include "regtrim/Toolchain/Unit.h"

namespace regtrim {

/// A hash of the device's preprocessed text without its hints, with \p Edited
/// in place of the files on disk.
llvm::Expected<std::string> hashWithoutHints(const Unit &Source,
                                             const Sources &Edited);

} // namespace regtrim
