#include "regtrim/Toolchain/KernelLookup.h"

#include "regtrim/MachineCode/Symbol.h"

namespace regtrim {

const KernelTable::value_type *KernelLookup::find(const std::string &Symbol,
                                                  llvm::StringRef Signature) {
  if (const auto Found = Kernels.find(Symbol); Found != Kernels.end())
    return &*Found;
  if (BySignature.empty())
    for (const auto &Each : Kernels)
      BySignature.try_emplace(demangleKernel(Each.first).Signature, &Each);
  return BySignature.lookup(Signature);
}

} // namespace regtrim
