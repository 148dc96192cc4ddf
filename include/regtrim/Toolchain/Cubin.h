// Reads the figures of kernels from a cubin.
#pragma once

#include "regtrim/Toolchain/ResourceLog.h"
#include "llvm/Support/Error.h"

namespace regtrim {

struct DeviceCode {
  KernelTable Kernels;
  FunctionTable Functions;
  DefinitionTable Definitions; ///< It has functions only if relocatable.
};

/// What each kernel of \p Cubin needs, from its machine code and from the \p
/// Log of `ptxas -v`. No count is negative. Fails if the two do not agree on
/// which kernels there are. \p Ptx, if known, places the warnings.
llvm::Expected<DeviceCode> readDeviceCode(llvm::StringRef Cubin,
                                          llvm::StringRef Log, bool Relocatable,
                                          llvm::StringRef Ptx = "");

/// Equal for equal definitions, wherever their files were compiled.
std::string stableText(llvm::StringRef Symbol, const Definition &Of);

} // namespace regtrim
