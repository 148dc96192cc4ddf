// The half of hoist that makes constants.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// Turns variables that only ever hold constants into constexpr ones, and
/// returns how many it declared.
size_t foldConstants(PassContext &Ctx, EditBuilder &Edits);

} // namespace regtrim
