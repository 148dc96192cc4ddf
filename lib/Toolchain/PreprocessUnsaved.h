#pragma once

#include "Preprocess.h"

namespace regtrim {

/// What preprocess() would give if \p Unsaved were on disk.
llvm::Expected<Preprocessing> preprocessUnsaved(const Unit &Source,
                                                const Sources &Unsaved);

/// A hash of all in \p Unsaved that can decide which files are read.
std::string digestOfDirectives(const Sources &Unsaved);

} // namespace regtrim
