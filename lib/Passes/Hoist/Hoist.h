#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Turns variables that only ever hold constants into constexpr ones, and
/// returns how many it declared.
size_t foldConstants(Site &At, EditBuilder &Edits);

} // namespace regtrim
