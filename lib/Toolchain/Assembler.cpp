// Takes the ptxas command from `nvcc --dryrun`, and caches what it gives.
#include "regtrim/Toolchain/Assembler.h"

#include "KeptResults.h"
#include "regtrim/Toolchain/Cubin.h"
#include "regtrim/Toolchain/KernelLookup.h"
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

Expected<KernelTable> Assembler::run(const std::string &Key, StringRef Ptx,
                                     bool KeepsPtx) {
  const bool Relocatable = Source.Compiler.Flags.Relocatable;
  const bool NeedsCubin = Keep.Cubins || KeepsPtx || Relocatable;
  std::optional<Compilation> Result = loadCompilation(Results, Key);
  std::optional<std::string> Cubin =
      NeedsCubin ? Results.load(Key + "-cubin") : std::nullopt;
  if (!Result || (NeedsCubin && !Cubin)) {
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
    auto Code = readDeviceCode(*Cubin, Process->Messages, Relocatable);
    if (!Code)
      return Code.takeError();
    Result = {.Succeeded = true,
              .Kernels = std::move(Code->Kernels),
              .Functions = std::move(Code->Functions),
              .Definitions = std::move(Code->Definitions)};
    storeCompilation(Results, Key, *Result);
    if (NeedsCubin)
      Results.store(Key + "-cubin", *Cubin);
  }
  if (Relocatable) {
    Result->ObjectPath = Keep.Objects->path(Key + ".cubin");
    if (Error Failed = replaceFile(Result->ObjectPath, *Cubin))
      return Failed;
    const Compilation Linked = Link(*Result);
    if (!Linked.Succeeded)
      return KernelTable();
    for (auto &[Symbol, Used] : Result->Kernels)
      Used = Linked.Kernels.at(Symbol);
  }
  if (Keep.Cubins)
    if (Error Failed = keepCubin(*Keep.Cubins, *Cubin, Result->Kernels))
      return Failed;
  if (KeepsPtx)
    if (Error Failed = keepPtx(*Keep.Ptx, Ptx, *Cubin, Result->Kernels))
      return Failed;
  return std::move(Result->Kernels);
}

const KernelTable &Assembler::kernelsOf(StringRef Ptx, bool KeepsPtx) {
  std::call_once(FoundCommand, [&] { findCommand(); });
  const std::string Key = Digest()
                              .add(CacheLayout)
                              .add(Source.Compiler.Version)
                              .add(join(Command, "\n"))
                              .add(Ptx)
                              .hex();
  // Whatever goes wrong here is met again, and reported, by the real compile.
  return Assemblies.get(Key + (KeepsPtx ? "-kept" : ""), [&] {
    return Command.empty() ? KernelTable()
                           : expectedToOptional(run(Key, Ptx, KeepsPtx))
                                 .value_or(KernelTable());
  });
}

std::optional<Resources> Assembler::assemble(StringRef Ptx) {
  const KernelTable &Kernels = kernelsOf(Ptx, /*KeepsPtx=*/true);
  return Kernels.size() == 1 ? std::optional(Kernels.begin()->second)
                             : std::nullopt;
}

std::optional<Resources> Assembler::assemble(const Resources &Compiled,
                                             CapDirectives Cap) {
  const auto Module = expectedToOptional(readFile(Compiled.PtxPath));
  if (!Module)
    return std::nullopt;
  if (const auto Limits = limitsOf(Source.Arch.level()); Limits && Cap.Threads)
    Cap.MinBlocks = std::min(
        {Cap.MinBlocks, Limits->MaxBlocks,
         Limits->MaxThreads / static_cast<int>(alignTo(Cap.Threads, 32))});
  std::vector<std::string> Symbols = {Compiled.Symbol};
  append_range(Symbols, Compiled.LaterSymbols);
  const auto Ptx = onlyKernels(*Module, Symbols, Cap);
  if (!Ptx)
    return std::nullopt;
  const KernelTable &Kernels = kernelsOf(*Ptx, /*KeepsPtx=*/false);
  if (!all_of(Symbols,
              [&](const std::string &Each) { return Kernels.contains(Each); }))
    return std::nullopt;
  Resources Used = Kernels.at(Compiled.Symbol);
  for (const std::string &Later : Compiled.LaterSymbols)
    addToSequence(Used, Later, Kernels.at(Later));
  return Used;
}

} // namespace regtrim
