// ptxas speaks of PTX directives. This names what they are in CUDA source.
#include "MessageAdvice.h"

#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

static std::string adviseOnBlockMinimum(int Threads, const Architecture &Arch) {
  std::string Advice = "the block minimum of __launch_bounds__ is ignored";
  if (const auto Limits = limitsOf(Arch.level()); Limits && Threads > 0)
    Advice += formatv(
        ": a multiprocessor of {0} holds {1} threads, and at most {2} blocks "
        "of {3}",
        Arch.Real, Limits->MaxThreads,
        std::min(Limits->MaxBlocks,
                 Limits->MaxThreads / static_cast<int>(alignTo(Threads, 32))),
        Threads);
  return Advice;
}

static std::string adviseOnSetmaxnreg(StringRef Text, int Threads,
                                      const Resources &Used) {
  std::string Advice =
      formatv("every warp keeps {0} registers", Used.Registers);
  if (Used.spillBytes())
    Advice += ", which is the likely cause of the spills";
  if (Text.contains("register count at entry"))
    Advice += formatv("; give __launch_bounds__ a block minimum, as in "
                      "__launch_bounds__({0}, 1)",
                      Threads ? std::to_string(Threads) : "threads");
  return Advice;
}

void adviseOnMessages(const Instance &Kernel, const Architecture &Arch,
                      Resources &Used) {
  auto IsOnSetmaxnreg = [](const CompilerMessage &Each) {
    return Each.Kind == "setmaxnreg ignored";
  };
  // ptxas does not say in which kernel it has ignored the instruction.
  if (!Kernel.Kernel.empty() && !Kernel.Launch.SetsRegisterCount)
    erase_if(Used.Messages, IsOnSetmaxnreg);
  const int Threads = Kernel.Launch.Declared.MostThreads.value_or(0);
  for (CompilerMessage &Each : Used.Messages)
    if (IsOnSetmaxnreg(Each))
      Each.Advice = adviseOnSetmaxnreg(Each.Text, Threads, Used);
    else if (Each.Kind.ends_with("minnctapersm will be ignored"))
      Each.Advice = adviseOnBlockMinimum(Threads, Arch);
}

} // namespace regtrim
