// Spells one request in the flags of nvcc or of Clang.
#include "regtrim/Toolchain/CudaCompiler.h"

#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"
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

} // namespace regtrim
