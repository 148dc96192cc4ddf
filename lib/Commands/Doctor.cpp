// `doctor` tries each tool that regtrim uses.
#include "regtrim/Commands/Commands.h"
#include "regtrim/Frontend/Parser.h"
#include "regtrim/Measure/ReplayTools.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/Disassembly.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {
namespace {

/// Each probe builds on what those before it have found.
class MachineProbes {
public:
  explicit MachineProbes(const Options &Common) : Common(Common) {}

  Expected<std::string> nvcc() {
    constexpr int Oldest = 1200;
    auto Found = findNvcc(Common.NvccPath, Tools);
    if (!Found)
      return Found.takeError();
    if (Found->versionNumber() < Oldest)
      return failure("'{0}' is {1}, which is too old", Found->Path,
                     Found->Name);
    Compiler = std::move(*Found);
    return Compiler->Name + " at " + Compiler->Path;
  }

  Expected<std::string> hostCompiler() {
    if (!Compiler)
      return failure("cannot be tried without nvcc");
    if (Error Failed =
            parseNvccCommand(Common.NvccArguments).moveInto(Compiler->Flags))
      return Failed;
    auto Targets = chooseArchitectures(*Compiler, {}, Tools);
    if (!Targets)
      return Targets.takeError();
    auto Made = ScratchDirectory::create();
    if (!Made)
      return Made.takeError();
    const std::string File = Scratch.emplace(std::move(*Made)).path("probe.cu");
    if (Error Failed = replaceFile(File, "__global__ void probe() {}\n"))
      return Failed;
    auto Scanned =
        Scanner(NoCache).scan({*Compiler, File, File, Targets->List.front()});
    if (!Scanned)
      return Scanned.takeError();
    auto Built = compileWholeUnit(*Scanned, {}, NoCache);
    if (!Built)
      return Built.takeError();
    if (!Built->Succeeded)
      return failure("{0}", Built->Diagnostics);
    ProbeUnit = std::move(*Scanned);
    return "nvcc compiles with it, for " + ProbeUnit->Arch.Real;
  }

  Expected<std::string> parser() {
    if (!ProbeUnit)
      return failure("cannot be tried until nvcc compiles");
    std::string Complaint;
    Parser Clang(Common.ResourceDirectory);
    if (Error Failed = Clang.parse(*ProbeUnit, Side::Device, {},
                                   [&](const ParsedUnit &Read) {
                                     if (!Read.Errors.empty())
                                       Complaint = Read.Errors.front().Message;
                                   }))
      return Failed;
    if (!Complaint.empty())
      return failure("{0}", Complaint);
    return "the built-in Clang reads the toolkit's headers";
  }

  Expected<std::string> nvdisasm() {
    return versionOf(findNvdisasm(ProbeUnit ? ProbeUnit->ToolDirectory : "",
                                  Common.HelperDirectory));
  }

  Expected<std::string> driver() {
    auto Gpu = describeGpu(Common);
    if (!Gpu)
      return Gpu.takeError();
    return formatv("{0}, sm_{1}", Gpu->Device, Gpu->Level);
  }

  Expected<std::string> cupti() { return loadCupti("", Common); }

  Expected<std::string> git() {
    const auto Found = sys::findProgramByName("git");
    return versionOf(Found ? *Found : "");
  }

private:
  static Expected<std::string> versionOf(const std::string &Program) {
    if (Program.empty())
      return failure("not found");
    auto Answer = runProcess({Program, "--version"});
    if (!Answer)
      return Answer.takeError();
    if (!Answer->Succeeded)
      return failure("'{0}' fails: {1}", Program, Answer->Messages);
    return Program;
  }

  const Options &Common;
  const Cache NoCache = Cache("");
  ToolAnswers Tools = ToolAnswers(NoCache);
  std::optional<CudaCompiler> Compiler;
  std::optional<ScratchDirectory> Scratch;
  std::optional<Unit> ProbeUnit;
};

} // namespace

std::vector<ToolStatus> examineMachine(const Options &Common) {
  MachineProbes Machine(Common);
  std::vector<ToolStatus> Results;
  auto Try = [&](Expected<std::string> (MachineProbes::*Probe)(),
                 ToolStatus Next) {
    auto Found = catching([&] { return (Machine.*Probe)(); });
    Next.Works = static_cast<bool>(Found);
    Next.Detail = Found ? *Found : toString(Found.takeError());
    Results.push_back(std::move(Next));
  };
  Try(&MachineProbes::nvcc,
      {.Name = "nvcc",
       .Remedy =
           "install the CUDA toolkit 12 or 13, or the conda-forge packages "
           "cuda-nvcc and cuda-cudart-dev"});
  Try(&MachineProbes::hostCompiler,
      {.Name = "host compiler",
       .Remedy =
           "install a g++ that this nvcc supports; -- -ccbin PATH names one"});
  Try(&MachineProbes::parser,
      {.Name = "parser",
       .Remedy =
           "keep share/regtrim beside bin/regtrim, as they were installed"});
  Try(&MachineProbes::nvdisasm,
      {.Name = "nvdisasm",
       .NeededFor = "the check that a patch keeps last bits, and live ranges",
       .Remedy = "install the whole CUDA toolkit, or the conda-forge package "
                 "cuda-nvdisasm"});
  Try(&MachineProbes::driver,
      {.Name = "driver",
       .NeededFor = "record and --replay, and so for tune",
       .Remedy =
           "use a machine with an NVIDIA GPU, and a driver for CUDA 12.5 or "
           "later"});
  Try(&MachineProbes::cupti, {.Name = "CUPTI",
                              .NeededFor = "record",
                              .Remedy = "install the whole CUDA toolkit, or "
                                        "the conda-forge package cuda-cupti "
                                        "(cuda-cupti-dev to build regtrim)"});
  Try(&MachineProbes::git, {.Name = "git",
                            .NeededFor = "--since, --base and --patch",
                            .Remedy = "install your system's git"});
  return Results;
}

} // namespace regtrim
