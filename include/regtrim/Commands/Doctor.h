#pragma once

#include "regtrim/Core/Checkup.h"
#include "regtrim/Project/Options.h"

namespace regtrim {

/// Tries each tool as the commands would use it, and caches nothing.
std::vector<Checkup> examineMachine(const Options &Common);

} // namespace regtrim
