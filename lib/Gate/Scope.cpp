#include "regtrim/Gate/Scope.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace regtrim {

Reach Scope::reachOf(const KernelRecord &Kernel) const {
  auto Selects = [&](StringRef Pattern) {
    const auto Glob = expectedToOptional(GlobPattern::create(Pattern));
    return Glob && any_of(namesOfKernel(Kernel.Name),
                          [&](StringRef Name) { return Glob->match(Name); });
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
