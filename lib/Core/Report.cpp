#include "regtrim/Core/Report.h"

#include "llvm/ADT/STLExtras.h"

namespace regtrim {

Verdict KernelReport::verdict() const {
  if (!Before)
    return Verdict::Added;
  return After ? compare(*Before, *After) : Verdict::Removed;
}

bool Report::hasFinding() const {
  return llvm::any_of(Kernels, [&](const KernelReport &Kernel) {
    return Kind == Command::Verify ? Kernel.verdict() == Verdict::Worse
                                   : Kernel.BudgetMet == false;
  });
}

} // namespace regtrim
