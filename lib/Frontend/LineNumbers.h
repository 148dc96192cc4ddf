// Finds device code whose results depend on where it stands in its file.
#pragma once

#include "KernelTraits.h"

namespace regtrim {

/// Whether the functions use a line number, other than to print it.
bool computesWithLineNumbers(ReachedFunctions Reached);

} // namespace regtrim
