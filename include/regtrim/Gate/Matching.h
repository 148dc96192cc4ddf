// Which kernel of an earlier version each kernel of a later one was.
#pragma once

#include "regtrim/Gate/Scope.h"

namespace regtrim {

/// For each of \p New, the one of \p Old that it was, if any. A kernel stays
/// itself when its parameters, its template arguments, its name or its file
/// change, and a lambda when it changes places with others.
/// Several builds of one kernel may all have been one.
std::vector<std::optional<size_t>>
matchKernels(llvm::ArrayRef<KernelRecord> Old, llvm::ArrayRef<KernelRecord> New,
             const Scope &Run = {});

} // namespace regtrim
