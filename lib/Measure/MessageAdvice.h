// Says what the compiler's messages mean for one kernel.
#pragma once

#include "regtrim/Search/Problem.h"
#include "regtrim/Toolchain/CudaCompiler.h"

namespace regtrim {

/// Gives the messages of \p Used their advice, and drops those that the source
/// of \p Kernel shows to be about another.
void adviseOnMessages(const Instance &Kernel, const Architecture &Arch,
                      Resources &Used);

} // namespace regtrim
