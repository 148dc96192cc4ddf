// Spells one request in the flags of nvcc or of Clang, and learns Clang's
// toolkit and architectures from `clang -###`.
#include "regtrim/Toolchain/CudaCompiler.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/VersionTuple.h"

using namespace llvm;

namespace regtrim {

static int numberIn(StringRef Name) {
  int Number = 0;
  Name.split('_').second.take_while(isDigit).getAsInteger(10, Number);
  return Number;
}

Architecture Architecture::named(StringRef Real) {
  return {Real.str(), ("compute_" + Real.split('_').second).str()};
}

int Architecture::level() const { return numberIn(Real); }
int Architecture::virtualLevel() const { return numberIn(Virtual); }

int numberOfVersion(StringRef Version) {
  VersionTuple Parsed;
  if (Parsed.tryParse(Version))
    return 0;
  return static_cast<int>((Parsed.getMajor() * 100) +
                          Parsed.getMinor().value_or(0));
}

std::vector<std::string> CudaCompiler::command(const Architecture &Arch) const {
  std::vector<std::string> Command = {Path};
  append_range(Command, Flags.Common);
  for (const std::string &File : Flags.PreIncludes)
    append_values(Command, "-include", File);
  if (Flags.Relocatable)
    Command.emplace_back(IsClang ? "-fgpu-rdc" : "-rdc=true");
  if (IsClang)
    // Flags for the host or the linker go unused in a device-only compile.
    append_values(Command, "-Qunused-arguments", "--cuda-gpu-arch=" + Arch.Real,
                  "-x", "cuda");
  else
    append_values(Command, "-arch=" + Arch.Virtual, "-code=" + Arch.Real, "-x",
                  "cu");
  return Command;
}

std::vector<std::string> CudaCompiler::cubinFlags() const {
  if (IsClang)
    return {"--cuda-device-only", "-c", "-Xcuda-ptxas", "-v"};
  return {"-cubin", "-Xptxas", "-v"};
}

std::vector<std::string>
CudaCompiler::translate(ArrayRef<std::string> Tuning) const {
  if (!IsClang)
    return Tuning;
  std::vector<std::string> Words;
  for (StringRef Flag : Tuning) {
    if (Flag == "-fmad=false")
      Words.emplace_back("-ffp-contract=off");
    Flag.consume_front("-Xptxas=");
    append_values(Words, "-Xcuda-ptxas", Flag.str());
  }
  return Words;
}

Expected<ArchitectureChoice>
chooseArchitectures(const CudaCompiler &Compiler,
                    ArrayRef<std::string> Requested, ToolAnswers &Tools) {
  return Compiler.IsClang ? architecturesOfClang(Compiler, Requested, Tools)
                          : architecturesOfNvcc(Compiler, Requested, Tools);
}

using Steps = std::vector<std::vector<std::string>>;

Steps clangSteps(StringRef Log) {
  Steps Found;
  for (const StringRef Line : split(Log, '\n'))
    if (Line.starts_with(" \""))
      Found.push_back(splitWords(Line));
  return Found;
}

/// The runs of ptxas that Clang would make with \p Targets for its flags.
static Expected<Steps> assemblies(const CudaCompiler &Compiler,
                                  ArrayRef<std::string> Targets,
                                  ToolAnswers &Tools) {
  std::vector<std::string> Command = {Compiler.Path, "-###", "-w"};
  // Those that say where the toolkit is.
  copy_if(Compiler.Flags.Common, std::back_inserter(Command),
          [](StringRef Flag) {
            return Flag.starts_with("--cuda-path") ||
                   Flag.starts_with("--ptxas-path") ||
                   Flag == "--no-cuda-version-check";
          });
  append_range(Command, Targets);
  append_values(Command, "--cuda-device-only", "-c", "-x", "cuda", "/dev/null");
  const bool IsNative =
      any_of(Targets, [](StringRef Flag) { return Flag.ends_with("=native"); });
  auto Run = Tools.ask(Command, Compiler.Directory,
                       IsNative ? ToolAnswers::Lasts::ThisRun
                                : ToolAnswers::Lasts::AcrossRuns);
  if (!Run)
    return Run.takeError();
  const StringRef Log = Run->Messages;
  if (IsNative && !Run->Succeeded)
    return failure("--offload-arch=native needs a GPU, and this machine has "
                   "none: name the architecture with --arch");
  Steps Found = clangSteps(Log);
  erase_if(Found,
           [](const auto &Step) { return !is_contained(Step, "--gpu-name"); });
  if (!Run->Succeeded || Found.empty())
    return failure("'{0}' cannot compile CUDA: {1}", Compiler.Path,
                   Log.split("error: ").second.split('\n').first);
  return Found;
}

Expected<CudaCompiler> describeClang(StringRef Path, CompileFlags Flags,
                                     StringRef Directory, ToolAnswers &Tools) {
  auto Banner = Tools.ask({Path.str(), "--version"});
  if (!Banner)
    return Banner.takeError();
  SmallVector<StringRef> Match;
  if (!Regex("clang version ([0-9.]+)").match(Banner->Output, &Match))
    return failure("'{0}' is neither nvcc nor Clang", Path);
  CudaCompiler Compiler = {.Path = Path.str(),
                           .Name = "clang " + Match[1].str(),
                           .IsClang = true,
                           .Flags = std::move(Flags),
                           .Directory = Directory.str()};
  // Every toolkit that regtrim supports knows this one.
  auto Runs = assemblies(Compiler, {"--cuda-gpu-arch=sm_80"}, Tools);
  if (!Runs)
    return Runs.takeError();
  auto Assembler = Tools.ask({Runs->front().front(), "--version"}, Directory);
  if (!Assembler)
    return Assembler.takeError();
  Compiler.Version = toolkitVersionIn(Assembler->Output);
  return Compiler;
}

Expected<ArchitectureChoice>
architecturesOfClang(const CudaCompiler &Compiler,
                     ArrayRef<std::string> Requested, ToolAnswers &Tools) {
  std::vector<std::string> Targets;
  for (const std::string &Name : Requested)
    Targets.push_back("--cuda-gpu-arch=" + Name);
  const std::vector<std::string> &Own = Compiler.Flags.Architecture;
  for (size_t Index = 0; Requested.empty() && Index < Own.size(); Index += 2)
    Targets.push_back(Own[Index] + "=" + Own[Index + 1]);
  auto Runs = assemblies(Compiler, Targets, Tools);
  if (!Runs)
    return Runs.takeError();
  ArchitectureChoice Choice;
  Choice.Source = !Requested.empty() ? "--arch"
                  : Own.empty()      ? "Clang's default"
                                     : "the compile command";
  for (const std::vector<std::string> &Step : *Runs)
    Choice.List.push_back(Architecture::named(find(Step, "--gpu-name")[1]));
  return Choice;
}

} // namespace regtrim
