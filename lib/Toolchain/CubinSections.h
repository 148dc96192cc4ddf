// The sections of a cubin in which ptxas describes its functions. NVIDIA does
// not document them.
#pragma once

#include "regtrim/MachineCode/Attributes.h"
#include "regtrim/Toolchain/ResourceLog.h"

namespace llvm::object {
class ObjectFile;
} // namespace llvm::object

namespace regtrim {

/// By symbol.
std::map<std::string, FunctionAttributes>
readAttributes(const llvm::object::ObjectFile &Cubin);

/// The functions that have a section of their own, and what they call.
FunctionTable readCallGraph(const llvm::object::ObjectFile &Cubin);

} // namespace regtrim
