#pragma once

#include "regtrim/Core/Candidate.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Unit.h"

namespace regtrim {

/// nvcc has no virtual file system. To compile edited text and touch nothing of
/// the user's, this mirrors the unit's files below \p Scratch, with \p Edited
/// in place of the originals, and returns the command that compiles the mirror.
llvm::Expected<std::vector<std::string>>
commandForEditedUnit(const Unit &Source, const Sources &Edited,
                     const ScratchDirectory &Scratch);

} // namespace regtrim
