#pragma once

#include "regtrim/Support/Cache.h"
#include "regtrim/Toolchain/Unit.h"

#include <map>

namespace regtrim {

/// What nvdisasm and the cubin say of a kernel and of the functions that are
/// linked into it. nvdisasm gives lines or live ranges, but not both at once.
struct Disassembly {
  std::string WithLines, WithRanges;
  unsigned ParameterOffset = 0; ///< In constant bank 0.
  /// The offsets of the instructions that ptxas marks as spills or reloads.
  std::set<unsigned> Spills;
};

/// Looks in \p ToolDirectory, then on PATH. Empty if there is none.
std::string findNvdisasm(llvm::StringRef ToolDirectory);

/// By symbol, for each of \p Kernels.
llvm::Expected<std::map<std::string, Disassembly>>
disassemble(const std::string &Nvdisasm, llvm::StringRef Cubin,
            const std::set<std::string> &Kernels, const Cache &Results,
            unsigned Jobs);

} // namespace regtrim
