// Runs nvdisasm on the kernels of a cubin.
#pragma once

#include "regtrim/MachineCode/Disassembly.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Toolchain/Unit.h"

#include <map>

namespace regtrim {

/// Looks in \p ToolDirectory, on PATH, and among regtrim's own helpers. Empty
/// if there is none.
std::string findNvdisasm(llvm::StringRef ToolDirectory,
                         llvm::StringRef HelperDirectory);

struct ListingOptions {
  bool HasRanges = true; ///< They take a second run of nvdisasm.
  /// Each kernel gets the whole listing, since its callees have sections of
  /// their own.
  bool HasCallees = false;
  /// Each instruction also names the line of the PTX that it is from.
  bool HasPtxLines = false;
  unsigned Jobs = 1;
};

/// By symbol, for each of \p Kernels.
llvm::Expected<std::map<std::string, Disassembly>>
disassemble(const std::string &Nvdisasm, llvm::StringRef Cubin,
            const std::set<std::string> &Kernels, const Cache &Results,
            ListingOptions Wanted);

} // namespace regtrim
