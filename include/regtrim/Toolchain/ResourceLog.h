#pragma once

#include "regtrim/Core/Figures.h"
#include "llvm/ADT/StringRef.h"

#include <map>

namespace regtrim {

/// Resources by kernel symbol.
using KernelTable = std::map<std::string, Resources>;

/// Reads what `ptxas -v` printed. Unless the code is \p Relocatable, a callee's
/// block follows its kernel's and is counted there.
KernelTable parsePtxasLog(llvm::StringRef Log, bool Relocatable);

/// Replaces the counts that only the link settles with those of `nvlink -v`.
/// \p Level is 90 for sm_90.
void applyNvlinkLog(llvm::StringRef Log, int Level, KernelTable &Kernels);

/// \p Log without the lines that parsePtxasLog reads.
std::string diagnosticsIn(llvm::StringRef Log);

unsigned countWarnings(llvm::StringRef Log);

} // namespace regtrim
