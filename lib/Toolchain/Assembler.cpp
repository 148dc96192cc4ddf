// Takes the ptxas command from `nvcc --dryrun`, and caches what it gives.
#include "regtrim/Toolchain/Assembler.h"

#include "KeptResults.h"
#include "regtrim/Toolchain/Cubin.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "regtrim/Toolchain/Ptx.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

void Assembler::findCommand() {
  std::vector<std::string> Query = Source.Compiler.command(Source.Arch);
  append_range(Query, Source.ExtraFlags);
  append_values(Query, "--dryrun", "-cubin", "probe.cu", "-o", "probe.cubin");
  const auto DryRun =
      expectedToOptional(Source.Compiler.run(Query, MostSeconds));
  for (std::vector<std::string> &Step :
       dryRunSteps(DryRun ? DryRun->Messages : ""))
    if (Step.front() == "ptxas")
      Command = std::move(Step);
  erase_if(Command, [](StringRef Word) {
    return Word == "-o" || Word == "probe.cubin" || Word.ends_with(".ptx");
  });
  if (!Command.empty())
    Command.front() = Source.ToolDirectory + "/ptxas";
}

Expected<KernelTable> Assembler::run(const std::string &Key, StringRef Ptx) {
  std::optional<Compilation> Result = loadCompilation(Results, Key);
  std::optional<std::string> Cubin =
      ArtifactDir ? Results.load(Key + "-cubin") : std::nullopt;
  if (!Result || (ArtifactDir && !Cubin)) {
    auto Scratch = ScratchDirectory::create();
    if (!Scratch)
      return Scratch.takeError();
    const std::string Input = Scratch->path("kernel.ptx"),
                      Output = Scratch->path("kernel.cubin");
    if (Error Failed = replaceFile(Input, Ptx))
      return Failed;
    std::vector<std::string> Whole = Command;
    append_values(Whole, "-v", Input, "-o", Output);
    auto Process = runProcess(Whole, "", MostSeconds);
    if (!Process)
      return Process.takeError();
    if (!Process->Succeeded || countWarnings(Process->Messages))
      return KernelTable();
    if (Error Failed = readFile(Output).moveInto(Cubin))
      return Failed;
    auto Code =
        readDeviceCode(*Cubin, Process->Messages, /*Relocatable=*/false);
    if (!Code)
      return Code.takeError();
    Result = {.Succeeded = true, .Kernels = std::move(Code->Kernels)};
    storeCompilation(Results, Key, *Result);
    if (ArtifactDir)
      Results.store(Key + "-cubin", *Cubin);
  }
  if (ArtifactDir)
    if (Error Failed = keepCubin(*ArtifactDir, *Cubin, Result->Kernels))
      return Failed;
  return std::move(Result->Kernels);
}

std::optional<Resources> Assembler::assemble(const Resources &Compiled,
                                             CapDirectives Cap) {
  const auto Module = expectedToOptional(readFile(Compiled.PtxPath));
  if (!Module)
    return std::nullopt;
  std::call_once(FoundCommand, [&] { findCommand(); });
  if (const auto Limits = limitsOf(Source.Arch.level()); Limits && Cap.Threads)
    Cap.MinBlocks = std::min(
        {Cap.MinBlocks, Limits->MaxBlocks,
         Limits->MaxThreads / static_cast<int>(alignTo(Cap.Threads, 32))});
  const auto Ptx = cappedKernel(*Module, Compiled.Symbol, Cap);
  if (!Ptx || Command.empty())
    return std::nullopt;

  const std::string Key = Digest()
                              .add(CacheLayout)
                              .add(Source.Compiler.Version)
                              .add(join(Command, "\n"))
                              .add(*Ptx)
                              .hex();
  // Whatever goes wrong here is met again, and reported, by the real compile.
  const KernelTable &Kernels = Assemblies.get(Key, [&] {
    return expectedToOptional(run(Key, *Ptx)).value_or(KernelTable());
  });
  const auto Found = Kernels.find(Compiled.Symbol);
  if (Found == Kernels.end())
    return std::nullopt;
  return Found->second;
}

} // namespace regtrim
