// Keeps a crash of Clang from ending regtrim.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

namespace regtrim {

/// Runs \p Action on a deep stack. Returns false if it crashed or overflowed
/// that. What it had allocated is then lost.
bool runsWithoutCrash(llvm::function_ref<void()> Action);

} // namespace regtrim
