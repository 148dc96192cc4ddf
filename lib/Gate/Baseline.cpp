#include "regtrim/Gate/Baseline.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

KernelRecord recordOf(const KernelReport &Kernel, const Figures &Built) {
  return {.File = Kernel.Where.File,
          .Name = Kernel.Name,
          .Parameters =
              StringRef(Kernel.Signature).substr(Kernel.Name.size()).str(),
          .Arch = Kernel.Arch,
          .Object = Kernel.Object,
          .Registers = Built.Used.Registers,
          .SpillBytes = Built.Used.spillBytes(),
          .StackBytes = Built.Used.stackBytes(),
          .Shared = Built.Used.Shared,
          .Threads = Kernel.Block.Threads,
          .ThreadsKnown = Kernel.Block.known(),
          .Warps = Built.warps(),
          .MaxWarps = Built.Resident ? Built.Resident->MaxWarps : 0,
          .Provisional = Built.Used.Provisional,
          .Identity = Kernel.Identity};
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

} // namespace regtrim
