// Finds the kernels of one build of a file in another.
#pragma once

#include "regtrim/Toolchain/ResourceLog.h"
#include "llvm/ADT/StringMap.h"

namespace regtrim {

/// The symbol of a file-local kernel depends on the file's path and text, so
/// this also goes by signatures.
class KernelLookup {
public:
  /// \p Kernels must outlive this.
  explicit KernelLookup(const KernelTable &Kernels) : Kernels(Kernels) {}

  /// Null if it is gone. If `fission` has made several of it, this is the first
  /// of them, with the figures of all.
  const KernelTable::value_type *find(const std::string &Symbol,
                                      llvm::StringRef Signature);

private:
  const KernelTable::value_type *findParts(llvm::StringRef Signature);

  const KernelTable &Kernels;
  llvm::StringMap<const KernelTable::value_type *> BySignature, ByUncapped;
  KernelTable Sequences;
};

/// Adds \p Later, the kernel \p Symbol, to the figures of those launched before
/// it. The one that needs most decides what the sequence needs.
void addToSequence(Resources &Earlier, const std::string &Symbol,
                   const Resources &Later);

} // namespace regtrim
