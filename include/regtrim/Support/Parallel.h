// The one pool of threads on which regtrim compiles and parses.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// Calls \p Task for 0 to \p Count - 1 on up to \p Jobs threads, whose stacks
/// are deep enough to recurse through the expressions of generated code. The
/// outermost call makes the pool. Calls from within its tasks use the threads
/// that are idle, so no more tasks than its \p Jobs ever run at once.
void forEachInParallel(unsigned Jobs, size_t Count,
                       llvm::function_ref<void(size_t)> Task);

/// The same, and returns the error of the lowest number that has one.
llvm::Error tryEachInParallel(unsigned Jobs, size_t Count,
                              llvm::function_ref<llvm::Error(size_t)> Task);

} // namespace regtrim
