#pragma once

#include "regtrim/Core/Checkup.h"
#include "regtrim/Engine/Engine.h"

namespace regtrim {

/// Tries each tool as the commands would use it, and caches nothing.
std::vector<Checkup> examineMachine(const Options &Common);

} // namespace regtrim
