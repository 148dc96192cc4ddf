// Makes a baseline's records, and decides whether a run has looked for each.
#include "Resemblance.h"
#include "regtrim/Gate/Scope.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

std::string KernelRecord::counts() const {
  return formatv("{0} {1} {2} {3}", Used.Registers, Used.SpillBytes,
                 Used.StackBytes, Used.Shared);
}

KernelRecord recordOf(const KernelReport &Kernel, const Figures &Built) {
  std::vector<std::string> Kinds;
  Kinds.reserve(Built.Used.Messages.size());
  for (const CompilerMessage &Each : Built.Used.Messages)
    Kinds.push_back(Each.Kind);
  sort(Kinds);
  return {.File = Kernel.Where.File,
          .Name = Kernel.Name,
          .Parameters =
              StringRef(Kernel.Signature).substr(Kernel.Name.size()).str(),
          .Arch = Kernel.Arch,
          .Object = Kernel.Object,
          .Used = keyFiguresOf(Built, Kernel.Block),
          .Identity = Kernel.Identity,
          .Messages = std::move(Kinds)};
}

std::vector<std::string> namesOfKernel(StringRef Name) {
  // A kernel is no member, so its first bracket opens its own arguments.
  const StringRef Qualified = Name.split('<').first;
  return {Name.str(), Qualified.str(),
          Qualified.substr(Qualified.rfind(':') + 1).str()};
}

Baseline baselineOf(const Report &Measured) {
  Baseline Result;
  for (const StringRef Each : split(Measured.Compiler, ", "))
    if (!Each.empty())
      Result.Compilers.emplace(Each);
  for (const KernelReport &Kernel : Measured.Kernels)
    Result.Kernels.push_back(recordOf(Kernel, *Kernel.Before));
  return Result;
}

Coverage Scope::coverageOf(const KernelRecord &Kernel) const {
  auto Selects = [&](StringRef Pattern) {
    std::vector<std::string> Names = namesOfKernel(Kernel.Name);
    if (!Kernel.Identity.Label.empty())
      Names.push_back(Kernel.Identity.Label);
    if (runsLambda(Kernel))
      Names.push_back(StringRef(lambdaHostOf(Kernel)).rsplit(' ').second.str());
    return any_of(Names, std::bind_front(matchesGlob, Pattern));
  };
  if ((!Architectures.empty() && !is_contained(Architectures, Kernel.Arch)) ||
      (!KernelPatterns.empty() && none_of(KernelPatterns, Selects)))
    return Coverage::Outside;
  const auto Found = Files.find(Kernel.File);
  return Found == Files.end() ? Coverage::Covered : Found->second;
}

bool Scope::isWhole(const Baseline &Earlier) const {
  return !OmitsFiles && KernelPatterns.empty() &&
         all_of(Earlier.Kernels,
                [&](const KernelRecord &Each) { return covers(Each); });
}

} // namespace regtrim
