// The sections of a cubin in which ptxas describes its functions. NVIDIA does
// not document them.
#pragma once

#include "regtrim/Toolchain/ResourceLog.h"

#include <set>

namespace llvm::object {
class ObjectFile;
} // namespace llvm::object

namespace regtrim {

struct FunctionAttributes {
  unsigned ParameterOffset = 0; ///< In constant bank 0.
  /// The offsets of the instructions that ptxas marks as spills or reloads.
  std::set<unsigned> Spills;
};

/// By symbol.
std::map<std::string, FunctionAttributes>
readAttributes(const llvm::object::ObjectFile &Cubin);

/// The functions that have a section of their own, and what they call.
FunctionTable readCallGraph(const llvm::object::ObjectFile &Cubin);

} // namespace regtrim
