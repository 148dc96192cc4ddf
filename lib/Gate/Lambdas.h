// Follows lambdas from one version to the next. The compiler numbers those of a
// function in order, so inserting one renames the kernels of all that follow.
#pragma once

#include "regtrim/Gate/Scope.h"

namespace regtrim {

/// \p Old with each kernel that runs a lambda under the name, parameters and
/// file that it has in \p New. One that is not there has no name.
std::vector<KernelRecord> renumberLambdas(llvm::ArrayRef<KernelRecord> Old,
                                          llvm::ArrayRef<KernelRecord> New,
                                          const Scope &Run);

} // namespace regtrim
