#include "regtrim/Search/Problem.h"

namespace regtrim {

bool Aim::isMetBy(const Figures &Kernel) const {
  return (!MaxRegisters || Kernel.Used.Registers <= *MaxRegisters) &&
         (!MinBlocks ||
          (Kernel.Resident && Kernel.Resident->Blocks >= *MinBlocks));
}

Aim Aim::of(const Instance &Kernel) const {
  Aim Own = *this;
  if (!hasBudget() && Kernel.Selected) {
    Own.MaxRegisters = Kernel.MaxRegisters;
    Own.MinBlocks = Kernel.MinBlocks;
  }
  return Own;
}

bool Aim::hasBudgetFor(const FunctionId &Kernel,
                       llvm::ArrayRef<Instance> Instances) const {
  return hasBudget() || llvm::any_of(Instances, [&](const Instance &Each) {
           return of(Each).hasBudget() && Each.Kernel == Kernel;
         });
}

} // namespace regtrim
