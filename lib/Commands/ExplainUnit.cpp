// Compiles, disassembles and parses a unit, and hands the results to Explain.
#include "ExplainUnit.h"

#include "regtrim/Explain/Explainer.h"
#include "regtrim/Frontend/Parser.h"
#include "regtrim/Git/Git.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Compile.h"
#include "regtrim/Toolchain/Disassembly.h"
#include "regtrim/Toolchain/KernelLookup.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {
namespace {

std::vector<OccupancyCurve> curvesOf(const UnitSet &Files, size_t Number) {
  const LaunchModel &Launch = Files.Instances[Number].Launch;
  Resources Most = Files.Baseline.Kernels[Number].Used;
  Most.Registers = MostRegisters;
  std::vector<OccupancyCurve> Curves;
  for (const int Threads :
       std::set{64, 128, 256, 512, 1024, Launch.Block.Threads})
    if (auto Resident =
            computeOccupancy(Files.unitOf(Number).Arch.level(), Most, Threads,
                             Launch.DynamicShared, Launch.Host.CarveOut))
      Curves.push_back({Threads, std::move(Resident->Steps)});
  return Curves;
}

/// Says where the code that is explained is not the code that runs.
void addCaveats(const Unit &Source, KernelExplanation &Kernel) {
  const Resources &Real = Kernel.Kernel.Before->Used,
                  &Mapped = Kernel.WithLineInfo;
  const bool Links = Source.Compiler.Flags.Relocatable || Source.Debug;
  if (Links && any_of(Kernel.Costs, [](const HiddenCost &Each) {
        return Each.Is != HiddenCost::Kind::Double;
      }))
    Kernel.Caveats.push_back(
        formatv("functions that are linked in are not shown: the kernel alone "
                "has {0} registers",
                Mapped.Registers));
  else if (Mapped.Registers != Real.Registers)
    Kernel.Caveats.push_back(formatv(
        "line information changes the count from {0} to {1} registers, and "
        "what follows describes that build",
        Real.Registers, Mapped.Registers));
  else if (Mapped.spillBytes() != Real.spillBytes())
    Kernel.Caveats.push_back(
        formatv("line information changes the spills from {0} to {1} bytes, "
                "and what follows describes that build",
                Real.spillBytes(), Mapped.spillBytes()));
}

/// Whether \p File belongs to a library, and none of \p Kernels does. Its
/// instructions then count for the user's line that calls it.
bool isLibraryFile(const std::string &File, const UnitSet &Files,
                   ArrayRef<KernelToExplain> Kernels) {
  const BuildPlan &Plan = Files.Base.Plan;
  bool HoldsLauncher = false;
  for (const KernelToExplain &Each : Kernels) {
    const KernelReport &Kernel = Each.Into->Kernel;
    if (Plan.isThirdParty(Kernel.Where.File))
      return false;
    // With no database, a framework is known by its being outside the project.
    const std::string Root =
        Kernel.DefinedAt
            ? projectRoot(sys::path::parent_path(Kernel.Where.File),
                          Kernel.Where.File)
            : "";
    HoldsLauncher |= Kernel.DefinedAt &&
                     !isWithin(Kernel.DefinedAt->File, Root) &&
                     !isWithin(File, Root);
  }
  return HoldsLauncher || Plan.isThirdParty(File);
}

/// Without a parse there are still lines, but no names.
std::vector<KernelSource> readSources(UnitSet &Files, const Unit &Source,
                                      ArrayRef<KernelToExplain> Kernels) {
  std::vector<KernelName> Names;
  for (const KernelToExplain &Each : Kernels)
    Names.push_back(Files.Details[Each.Number].Name);
  std::vector<KernelSource> Sources(Names.size());
  consumeError(Files.Tools.Clang->parse(
      Source, Side::Device, Files.Texts, [&](const ParsedUnit &Parsed) {
        Sources = readKernelSources(Parsed, Names);
      }));
  return Sources;
}

} // namespace

Error explainUnit(UnitSet &Files, ArrayRef<KernelToExplain> Kernels,
                  const ExplainOptions &How) {
  assert(!Kernels.empty() && "a unit is known by its kernels");
  const Unit &Source = Files.unitOf(Kernels.front().Number);
  Files.announce("compiling " + Source.Name + " with line information");
  auto Built = compileForReading(Source, {}, Files.Tools.Results);
  if (!Built)
    return Built.takeError();
  std::vector<std::string> Symbols;
  KernelLookup Lookup(Built->Kernels);
  for (const KernelToExplain &Each : Kernels) {
    const InstanceDetail &Wanted = Files.Details[Each.Number];
    const auto *Found = Lookup.find(Wanted.Symbol, Wanted.Name.Signature);
    if (!Found)
      return failure("the build with line information lacks '{0}'",
                     Wanted.Name.Instance);
    Symbols.push_back(Found->first);
  }

  Files.announce("disassembling " + Source.Name);
  const std::string Nvdisasm =
      How.NvdisasmPath.empty()
          ? findNvdisasm(Source.ToolDirectory, Files.Common.HelperDirectory)
          : How.NvdisasmPath;
  std::map<std::string, Disassembly> Printed;
  const std::string Obstacle =
      Nvdisasm.empty()
          ? "nvdisasm is neither beside ptxas nor on PATH. It is part of the "
            "CUDA toolkit, and on its own the conda package cuda-nvdisasm; "
            "--nvdisasm names one elsewhere"
          : toString(disassemble(Nvdisasm, Built->Cubin,
                                 {Symbols.begin(), Symbols.end()},
                                 Files.Tools.Results,
                                 {.Jobs = Files.Common.Jobs})
                         .moveInto(Printed));

  Memo<std::string> RealPaths;
  auto UserFile = [&](StringRef Name) {
    return RealPaths.get(Name, [&] {
      const std::string File = Built->userFile(Name, Source);
      return !File.empty() && isLibraryFile(File, Files, Kernels) ? "" : File;
    });
  };
  const PtxModule Ptx(Built->Ptx, UserFile);
  const std::vector<KernelSource> Parsed = readSources(Files, Source, Kernels);
  for (const auto [Each, Symbol, Text] : zip(Kernels, Symbols, Parsed)) {
    KernelExplanation &Kernel = *Each.Into;
    Files.announce("explaining " + Kernel.Kernel.Name);
    Kernel.WithLineInfo = Built->Kernels.at(Symbol);
    Kernel.WhyNoLiveRanges = Obstacle;
    Kernel.Curves = curvesOf(Files, Each.Number);
    explainCode({Text, Ptx.reachableFrom(Symbol),
                 Obstacle.empty() ? &Printed[Symbol] : nullptr, UserFile},
                Kernel);
    addCaveats(Source, Kernel);
  }
  return Error::success();
}

} // namespace regtrim
