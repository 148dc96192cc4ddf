#pragma once

#include "regtrim/Toolchain/ResourceLog.h"
#include "llvm/ADT/StringMap.h"

namespace regtrim {

/// Finds the kernels of one build of a file in another. The symbol of a
/// file-local kernel depends on the file's path and text.
class KernelLookup {
public:
  /// \p Kernels must outlive this.
  explicit KernelLookup(const KernelTable &Kernels) : Kernels(Kernels) {}

  /// Null if it is gone.
  const KernelTable::value_type *find(const std::string &Symbol,
                                      llvm::StringRef Signature);

private:
  const KernelTable &Kernels;
  llvm::StringMap<const KernelTable::value_type *> BySignature;
};

} // namespace regtrim
