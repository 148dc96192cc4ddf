#include "regtrim/Gate/Scope.h"

#include "regtrim/Support/Text.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

Reach Scope::reachOf(const KernelRecord &Kernel) const {
  auto Selects = [&](StringRef Pattern) {
    return any_of(namesOfKernel(Kernel.Name),
                  [&](StringRef Name) { return matchesGlob(Pattern, Name); });
  };
  if ((!Architectures.empty() && !is_contained(Architectures, Kernel.Arch)) ||
      (!KernelPatterns.empty() && none_of(KernelPatterns, Selects)))
    return Reach::Outside;
  const auto Found = Files.find(Kernel.File);
  return Found == Files.end() ? Reach::Covered : Found->second;
}

bool Scope::isWhole(const Baseline &Earlier) const {
  return !OmitsFiles && KernelPatterns.empty() &&
         all_of(Earlier.Kernels,
                [&](const KernelRecord &Each) { return covers(Each); });
}

} // namespace regtrim
