// Matches kernels with the patterns of --kernel.
#pragma once

#include "regtrim/Project/CodeBase.h"
#include "llvm/Support/GlobPattern.h"

namespace regtrim {

/// All that a pattern can know a kernel by.
struct KernelAliases {
  struct Lines {
    Location First;
    unsigned Last = 0;
  };
  /// What a user would type, and so what is offered after a miss.
  std::vector<std::string> Short;
  std::vector<std::string> Long;
  std::vector<Lines> Places; ///< The first is offered.
};

class KernelSelector {
public:
  /// It keeps the UnmatchedPatterns and the KernelNames of \p Base.
  static llvm::Expected<KernelSelector> create(CodeBase &Base);

  /// True if there is no pattern.
  bool selects(const KernelAliases &Kernel);
  /// Lets a miss offer the kernel's names.
  void offer(const KernelAliases &Kernel);

private:
  explicit KernelSelector(CodeBase &Base) : Base(Base) {}

  CodeBase &Base;
  std::vector<llvm::GlobPattern> Globs; ///< One for each pattern.
};

} // namespace regtrim
