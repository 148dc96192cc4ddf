#pragma once

#include "regtrim/Frontend/Parser.h"

namespace regtrim {

/// Which device function is too large to search for edits, and how; or empty.
std::string whyTooLarge(const ParsedUnit &Parsed);

} // namespace regtrim
