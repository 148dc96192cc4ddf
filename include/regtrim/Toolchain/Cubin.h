#pragma once

#include "regtrim/Toolchain/ResourceLog.h"
#include "llvm/Support/Error.h"

namespace regtrim {

/// Fills in the size, the work and the hash of each kernel's machine code.
llvm::Error readMachineCode(llvm::StringRef Cubin, KernelTable &Kernels);

/// Covers the variables that do not start as zeros.
llvm::Expected<std::string> hashInitialData(llvm::StringRef Cubin);

} // namespace regtrim
