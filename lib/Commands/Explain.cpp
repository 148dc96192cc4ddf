#include "regtrim/Commands/Explain.h"

#include "Prospects.h"
#include "regtrim/Explain/Explainer.h"
#include "regtrim/Measure/Version.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/Disassembly.h"
#include "regtrim/Toolchain/KernelLookup.h"
#include "regtrim/Toolchain/LineBuild.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {
namespace {

/// A kernel to explain: its number in the project, and where the answer goes.
struct Subject {
  size_t Number;
  KernelExplanation *Into;
};

std::vector<OccupancyCurve> curvesOf(const Project &Files, size_t Number) {
  const Project::Detail &Facts = Files.Details[Number];
  const LaunchModel &Launch = Files.Instances[Number].Launch;
  Resources Most = Files.Baseline.Kernels[Number].Used;
  Most.Registers = MostRegisters;
  std::vector<OccupancyCurve> Curves;
  for (const int Threads :
       std::set{64, 128, 256, 512, 1024, Launch.Block.Threads})
    if (auto Resident = computeOccupancy(
            Files.Units[Facts.UnitNumber].Arch.level(), Most, Threads,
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

/// Without a parse there are still lines, but no names.
std::vector<KernelSource> readSources(Project &Files, const Unit &Source,
                                      ArrayRef<Subject> Subjects) {
  std::vector<KernelName> Names;
  for (const Subject &Each : Subjects)
    Names.push_back(Files.Details[Each.Number].Name);
  std::vector<KernelSource> Sources(Names.size());
  consumeError(Files.Clang.parse(Source, Side::Device, Files.Texts,
                                 [&](const ParsedUnit &Parsed) {
                                   Sources = readKernelSources(Parsed, Names);
                                 }));
  return Sources;
}

Error explainUnit(Project &Files, const Unit &Source,
                  ArrayRef<Subject> Subjects, const ExplainOptions &How) {
  Files.announce("compiling " + Source.Name + " with line information");
  auto Built = compileWithLines(Source, {}, Files.Results);
  if (!Built)
    return Built.takeError();
  std::vector<std::string> Symbols;
  KernelLookup Lookup(Built->Kernels);
  for (const Subject &Each : Subjects) {
    const Project::Detail &Wanted = Files.Details[Each.Number];
    const auto *Found = Lookup.find(Wanted.Symbol, Wanted.Name.Signature);
    if (!Found)
      return failure("the build with line information lacks '{0}'",
                     Wanted.Name.Instance);
    Symbols.push_back(Found->first);
  }

  Files.announce("disassembling " + Source.Name);
  const std::string Nvdisasm = How.NvdisasmPath.empty()
                                   ? findNvdisasm(Source.ToolDirectory)
                                   : How.NvdisasmPath;
  std::map<std::string, Disassembly> Printed;
  const std::string Obstacle =
      Nvdisasm.empty()
          ? "nvdisasm is neither beside ptxas nor on PATH. It is part of the "
            "CUDA toolkit, and on its own the conda package cuda-nvdisasm; "
            "--nvdisasm names one elsewhere"
          : toString(disassemble(Nvdisasm, Built->Cubin,
                                 {Symbols.begin(), Symbols.end()},
                                 Files.Results, Files.Common.Jobs)
                         .moveInto(Printed));

  StringMap<std::string> RealPaths;
  auto UserFile = [&](StringRef Spelled) {
    const auto [Entry, IsNew] = RealPaths.try_emplace(Spelled);
    if (IsNew)
      Entry->second = Built->userFile(Spelled, Source);
    return Entry->second;
  };
  const PtxModule Ptx(Built->Ptx, UserFile);
  const std::vector<KernelSource> Parsed = readSources(Files, Source, Subjects);
  for (const auto [Each, Symbol, Text] : zip(Subjects, Symbols, Parsed)) {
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

Expected<Explanation> explain(ArrayRef<std::string> Paths,
                              const Options &Common,
                              const ExplainOptions &How) {
  if (!How.NvdisasmPath.empty() && !sys::fs::can_execute(How.NvdisasmPath))
    return failure("cannot run '{0}' as nvdisasm", How.NvdisasmPath);
  auto Base = CodeBase::load({Report::Command::Report, Paths}, Common);
  if (!Base)
    return Base.takeError();
  if (Error Failed = (*Base)->check(/*Strict=*/false))
    return Failed;
  auto Version = measureLoaded(std::move(*Base), /*IsOriginal=*/true);
  if (!Version)
    return Version.takeError();
  Project &Files = *Version->Files;
  if (Error Failed = Files.readTexts())
    return Failed;

  Explanation Result = {std::move(Version->Result)};
  Result.Kernels.resize(Version->Numbers.size());
  std::map<size_t, std::vector<Subject>> ByUnit;
  for (const auto [Number, Entry, Kernel] :
       zip(Version->Numbers, Result.Summary.Kernels, Result.Kernels)) {
    Kernel.Kernel = Entry;
    ByUnit[Files.Details[Number].UnitNumber].push_back({Number, &Kernel});
  }
  const auto Units = to_vector(make_first_range(ByUnit));
  std::vector<std::string> Problems(Units.size());
  Files.Base.Status.runStage(Common.Jobs, Units.size(), [&](size_t Number) {
    Problems[Number] = toString(explainUnit(Files, Files.Units[Units[Number]],
                                            ByUnit.at(Units[Number]), How));
  });
  for (const std::string &Each : Problems)
    if (!Each.empty())
      return failure("{0}", Each);
  for (const KernelExplanation &Kernel : Result.Kernels)
    for (const SourceSpan &Each : Kernel.Spans)
      Result.Texts.try_emplace(Each.File, Files.Texts.at(Each.File));
  if (How.Search)
    addProspects(Paths, Common, *How.Search, Result);
  return Result;
}

} // namespace

Expected<Explanation> explainKernels(ArrayRef<std::string> Paths,
                                     const Options &Common,
                                     const ExplainOptions &How) {
  return catching([&] { return explain(Paths, Common, How); });
}

} // namespace regtrim
