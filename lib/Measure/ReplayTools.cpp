// Finds the recorder, the replayer and CUPTI.
#include "regtrim/Measure/ReplayTools.h"

#include "regtrim/Replay/ReplayBackend.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {

static constexpr StringLiteral Replayer = "regtrim-replayer",
                               Recorder = "libregtrim-recorder.so";

static Expected<std::string> locate(StringRef Helper, const Options &Common) {
  std::string Path = (Common.HelperDirectory + "/" + Helper).str();
  if (!sys::fs::exists(Path))
    return failure("the installation lacks '{0}', which is built only with "
                   "CUDA 12.5 or later and its CUPTI",
                   Path);
  return Path;
}

Expected<ReplayReply> describeGpu(const Options &Common) {
  auto Program = locate(Replayer, Common);
  if (!Program)
    return Program.takeError();
  ReplayReply Reply = ReplayerProcess({*Program}).ask({});
  if (Reply.Failed != ReplayReply::Failure::None)
    return failure("{0}", Reply.Message);
  return Reply;
}

Expected<std::vector<std::string>> replayerCommand(const UnitSet &Files,
                                                   const Architecture &Arch) {
  const std::string Folder = Files.Common.ResourceDirectory + "/replay";
  Unit Kernels = {Files.Units.front().Compiler,
                  Folder + "/Kernels.cu",
                  Folder + "/Kernels.cu",
                  Arch,
                  {"-I" + Folder}};
  Kernels.Compiler.Flags = Kernels.Compiler.Flags.hostCompilerOnly();
  if (Kernels.Compiler.IsClang)
    if (Error Failed = findNvcc(Files.Common.NvccPath, Files.Tools.Answers)
                           .moveInto(Kernels.Compiler))
      return Failed;
  auto Source = Scanner(Files.Tools.Results).scan(std::move(Kernels));
  if (!Source)
    return Source.takeError();
  auto Built = compileDeviceCode(*Source, {}, Files.Tools.Results,
                                 {.Cubins = &Files.Tools.Artifacts});
  if (!Built)
    return Built.takeError();
  if (Built->Kernels.empty())
    return failure("cannot compile '{0}':\n{1}", Source->File,
                   Built->Diagnostics);
  auto Program = locate(Replayer, Files.Common);
  if (!Program)
    return Program.takeError();
  return std::vector{*Program, Files.Common.Replay.Directory,
                     Built->Kernels.begin()->second.CubinPath};
}

/// Looks in the toolkit, whose libraries are seldom on the linker's path.
static std::string findCupti() {
  std::vector<std::string> Toolkits;
  if (const auto OnPath = sys::findProgramByName("nvcc"))
    Toolkits.push_back(
        sys::path::parent_path(sys::path::parent_path(realPath(*OnPath)))
            .str());
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
    Toolkits.push_back(
        sys::Process::GetEnv(Variable).value_or("/usr/local/cuda"));
  for (const std::string &Root : Toolkits)
    for (const char *Folder : {"lib64", "lib", "extras/CUPTI/lib64"})
      if (std::string Path =
              formatv("{0}/{1}/{2}", Root, Folder, REGTRIM_CUPTI_NAME);
          sys::fs::exists(Path))
        return Path;
  return REGTRIM_CUPTI_NAME;
}

Expected<std::string> loadCupti(StringRef Chosen, const Options &Common) {
  if (Error Failed = locate(Recorder, Common).takeError())
    return Failed;
  std::string Path = Chosen.empty() ? findCupti() : absolutePath(Chosen);
  if (std::string Why;
      sys::DynamicLibrary::LoadLibraryPermanently(Path.c_str(), &Why))
    return failure("cannot load CUPTI, which comes with the CUDA toolkit (see "
                   "record --cupti): {0}",
                   Why);
  return Path;
}

Expected<std::map<std::string, std::string>>
recorderEnvironment(RecorderSettings Settings, const Options &Common) {
  if (Error Failed =
          loadCupti(Settings.CuptiPath, Common).moveInto(Settings.CuptiPath))
    return Failed;
  return std::map<std::string, std::string>{
      {"CUDA_INJECTION64_PATH", cantFail(locate(Recorder, Common))},
      {RecorderSettings::Variable, Settings.encode()}};
}

} // namespace regtrim
