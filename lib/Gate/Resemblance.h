// Pairs the kernels whose names do not say which was which: those that were
// renamed, and those that run a lambda, whose name is only its number.
#pragma once

#include "regtrim/Gate/Scope.h"

namespace regtrim {

/// \p Name without the numbers of the lambdas in it.
std::string withoutLambdaNumbers(llvm::StringRef Name);

bool runsLambda(const KernelRecord &Kernel);

/// For a kernel that runs a lambda: its template, and the function around the
/// lambda without its parameters. Otherwise empty.
std::string lambdaHostOf(const KernelRecord &Kernel);

/// Indices in the old kernels and in the new ones.
using KernelPair = std::pair<size_t, size_t>;

/// Pairs kernels of one architecture by their labels, bodies and names, the
/// best evidence first. \p MayPair can rule a pair out.
std::vector<KernelPair>
pairByResemblance(llvm::ArrayRef<const KernelRecord *> Old,
                  llvm::ArrayRef<const KernelRecord *> New,
                  llvm::function_ref<bool(KernelPair)> MayPair);

/// \p Old with each kernel that runs a lambda under the name, parameters and
/// file that it has in \p New. One that is not there has no name.
std::vector<KernelRecord> renumberLambdas(llvm::ArrayRef<KernelRecord> Old,
                                          llvm::ArrayRef<KernelRecord> New,
                                          const Scope &Run);

} // namespace regtrim
