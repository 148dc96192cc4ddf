#pragma once

#include "regtrim/Gate/Baseline.h"

namespace regtrim {

/// For each of \p New, the one of \p Old that it was, if any. A kernel stays
/// itself when its parameters or its file change, and when its name alone does.
/// One of \p Old for which \p MayHaveMoved is false matches only in its own
/// file, and under its own name.
std::vector<std::optional<size_t>>
matchKernels(llvm::ArrayRef<KernelRecord> Old, llvm::ArrayRef<KernelRecord> New,
             llvm::function_ref<bool(const KernelRecord &)> MayHaveMoved);

} // namespace regtrim
