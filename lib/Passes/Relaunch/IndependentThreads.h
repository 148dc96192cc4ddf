// What `block` and `fission` both demand of a kernel.
#pragma once

#include "regtrim/Passes/PassContext.h"
#include "regtrim/Rewrite/LaunchEdits.h"

namespace regtrim {

/// Refuses a kernel whose threads may share anything but global memory, or may
/// wait for each other. Otherwise it puts all its launches in \p Launches.
Legality checkIndependentThreads(const PassContext &Ctx,
                                 std::vector<EditableLaunch> &Launches);

/// Refuses a body that another build may give other statements or calls.
Legality checkAlikeInEveryBuild(const FunctionText &Text);

} // namespace regtrim
