// The Clang command that sees a unit as nvcc does.
#include "regtrim/Frontend/Parser.h"

#include "clang/Basic/OffloadArch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

/// The host compiler's built-in headers, which Clang's own must replace.
static bool isCompilersOwn(StringRef Dir) {
  return sys::fs::exists(Dir + "/stddef.h") &&
         sys::fs::exists(Dir + "/stdarg.h") &&
         !sys::fs::exists(Dir + "/stdio.h");
}

static void addSearchPath(const std::string &ResourceDirectory,
                          const Unit &Source,
                          std::vector<std::string> &Command) {
  const std::string Own = ResourceDirectory + "/include";
  Command.emplace_back("-nostdinc");
  for (const std::string &Dir : Source.UserIncludeDirs)
    append_values(Command, "-I", Dir);
  // The wrappers of a Clang that builds the project would hide what they
  // wrap.
  for (const std::string &Dir : Source.SystemIncludeDirs)
    if (!Dir.ends_with("/cuda_wrappers"))
      append_values(Command, "-isystem", isCompilersOwn(Dir) ? Own : Dir);
  append_values(Command, "-isystem", Own, "-idirafter",
                ResourceDirectory + "/prelude/fallback");
  for (const std::string &Dir : Source.SystemIncludeDirs)
    if (isCompilersOwn(Dir))
      append_values(Command, "-idirafter", Dir);
}

static void addCudaFlags(const std::string &ResourceDirectory,
                         const Unit &Source, Side Pass,
                         std::vector<std::string> &Command) {
  // Clang may not know the newest GPU; nvcc's macros still choose the code.
  std::string Gpu = "sm_" + Source.Arch.Virtual.substr(strlen("compute_"));
  if (clang::StringToOffloadArch(Gpu) == clang::OffloadArch::UNKNOWN)
    Gpu = "sm_90";
  append_values(
      Command, "-x", "cuda",
      Pass == Side::Device ? "--cuda-device-only" : "--cuda-host-only",
      "--cuda-gpu-arch=" + Gpu, "--cuda-feature=+ptx88", "-nocudalib",
      "--no-cuda-version-check",
      // Selects the way that launches are lowered, which changed in CUDA 9.2.
      "-Xclang",
      formatv("-target-sdk-version={0}.0",
              Source.Compiler.versionNumber() / 100)
          .str(),
      "-Xclang", "-fcuda-allow-variadic-functions");
  // Without it, Clang rejects a kernel that launches another.
  if (Source.Compiler.Flags.Relocatable)
    append_values(Command, "-Xclang", "-fgpu-rdc");
  append_values(Command, "-nocudainc", "-isystem",
                ResourceDirectory + "/include/cuda_wrappers");
}

std::vector<std::string> Parser::command(const Unit &Source, Side Pass) const {
  std::vector<std::string> Command = {
      "clang++", "-fsyntax-only", "-std=gnu++17", "-resource-dir",
      ResourceDirectory,
      // Accept as much of what nvcc accepts as Clang can.
      "-Wno-everything", "-ferror-limit=0", "-fbracket-depth=4096",
      "-fno-caret-diagnostics", "-fno-spell-checking", "-Xclang",
      "-fallow-pch-with-compiler-errors"};
  if (Source.Compiler.Flags.Language == "c++")
    append_values(Command, "-x", "c++");
  else
    addCudaFlags(ResourceDirectory, Source, Pass, Command);
  addSearchPath(ResourceDirectory, Source, Command);

  for (ArrayRef<std::string> Flags = Source.LanguageFlags; !Flags.empty();) {
    const std::string &Flag = Flags.consume_front();
    if (Flag.starts_with("-std=")) {
      Command.push_back(Flag);
      continue;
    }
    const std::string &Value = Flags.consume_front();
    // Clang's wrapper sets __CUDACC__ when the toolkit's headers may see it.
    const bool DeviceOnly = Value.starts_with("__CUDA_ARCH_") &&
                            !Value.starts_with("__CUDA_ARCH_LIST__");
    if (Value != "__CUDACC__" && !(DeviceOnly && Pass == Side::Host))
      append_values(Command, Flag, Value);
  }

  return Command;
}

} // namespace regtrim
