// Kernels that only run the lambda or the function object that they are given.
#pragma once

#include "KernelTraits.h"

namespace regtrim {

/// The call operator of the user's that the kernel `Runs.front()` exists to
/// run. Null if it is a kernel in its own right.
const clang::FunctionDecl *bodyLaunchedBy(ReachedFunctions Runs,
                                          const UnitText &Unit);

} // namespace regtrim
