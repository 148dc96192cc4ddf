// compile_commands.json, as build systems write it.
#pragma once

#include "regtrim/Toolchain/CudaCompiler.h"

namespace regtrim {

struct CompileCommand {
  std::string Directory, File; ///< Both absolute.
  std::vector<std::string> Arguments;
};

/// \p Path is the file, or the directory that holds it.
llvm::Expected<std::string> databaseAt(llvm::StringRef Path);

/// Looks in each directory from \p Path upwards, and in its `build`, as clangd
/// does. Empty if there is none.
std::string findDatabase(llvm::StringRef Path);

/// Leaves out the entries with no command, and the malformed ones that are not
/// for a .cu file.
llvm::Expected<std::vector<CompileCommand>> readDatabase(llvm::StringRef File);

/// The words of \p Command by a POSIX shell's quoting, with nothing expanded.
std::vector<std::string> splitCommand(llvm::StringRef Command);

/// What a command makes of its file.
struct CommandMeaning {
  enum class Language : char { Cuda, Host, Optix, Other };
  Language Is = Language::Other;
  /// For Host, which is C or C++, and for Optix, only its flags and directory
  /// are set.
  CudaCompiler Compiler;
  bool HasUnknownFlags = false; ///< Only for Host.
};

/// Skips launchers such as ccache, and asks a wrapper what it would run.
/// \p NvccPath, if given, takes the place of the command's nvcc.
llvm::Expected<CommandMeaning> interpret(const CompileCommand &Command,
                                         llvm::StringRef NvccPath,
                                         ToolAnswers &Tools);

} // namespace regtrim
