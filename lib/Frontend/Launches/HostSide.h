// A launch runs on the host, where __CUDA_ARCH__ is not defined.
#pragma once

#include "regtrim/Frontend/Launches.h"

namespace regtrim {

/// Whether the host may see other launches than \p Device, the survey of
/// \p Parsed, shows.
bool hostMayDiffer(const ParsedUnit &Parsed, const UnitLaunches &Device);

/// Gives the launches and the settings in \p Device the values of \p Host.
void takeHostValues(UnitLaunches &Device, const UnitLaunches &Host);

} // namespace regtrim
