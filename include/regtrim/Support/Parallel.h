#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstddef>

namespace regtrim {

/// Calls \p Task for 0 to \p Count - 1 on at most \p Jobs threads, whose stacks
/// are deep enough to recurse through the expressions of generated code.
void forEachInParallel(unsigned Jobs, size_t Count,
                       llvm::function_ref<void(size_t)> Task);

} // namespace regtrim
