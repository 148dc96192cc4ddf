#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Project/Options.h"

namespace regtrim {

/// Tries each tool as the commands would use it, and caches nothing.
std::vector<ToolStatus> examineMachine(const Options &Common);

} // namespace regtrim
