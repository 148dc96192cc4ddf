#pragma once

#include "regtrim/Core/Report.h"

namespace regtrim {

/// One for each mistyped `regtrim:` comment in the files that \p Result names.
std::vector<std::string> commentWarnings(const Report &Result);

} // namespace regtrim
