// The pragma that makes ptxas spill to shared memory.
#pragma once

#include "CapEdits.h"
#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

Legality checkSpilling(const KernelToCap &Kernel, const FunctionView &Function);

/// Gives the builds in which \p Terms hold the pragma, or takes it from them.
std::vector<Edit> editSpilling(const KernelToCap &Kernel,
                               const FunctionView &Function,
                               std::vector<std::string> Terms,
                               const CapDirectives &Wanted);

} // namespace regtrim
