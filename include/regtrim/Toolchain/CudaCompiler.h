// The compiler of the user's build, and the architectures that it targets.
#pragma once

#include "regtrim/Toolchain/CompileFlags.h"
#include "regtrim/Toolchain/ToolAnswers.h"

namespace regtrim {

/// Machine code for Real, made from PTX for Virtual.
struct Architecture {
  std::string Real;    ///< sm_90a
  std::string Virtual; ///< compute_90a
  bool operator==(const Architecture &) const = default;

  /// Made from PTX of its own level.
  static Architecture named(llvm::StringRef Real);

  int level() const;        ///< 90
  int virtualLevel() const; ///< 90
};

/// 1300 for 13.0.88; 0 for what is no version.
int numberOfVersion(llvm::StringRef Version);

/// nvcc or Clang, as the user's build runs it.
struct CudaCompiler {
  std::string Path;
  std::string Name;    ///< nvcc 13.0.88, or clang 22.1.8
  std::string Version; ///< Of the toolkit: 13.0.88
  bool IsClang = false;
  CompileFlags Flags;
  std::string Directory; ///< Where it runs; empty for the working directory.
  Variables Environment = {}; ///< What its command sets for it.

  int versionNumber() const { return numberOfVersion(Version); }

  /// Whether nvlink compiles its code, as under nvcc's -dlto.
  bool optimisesInNvlink() const { return Flags.LinkTimeOptimised && !IsClang; }

  /// The command that treats a file as the user's build does, for one
  /// architecture. It names no file.
  std::vector<std::string> command(const Architecture &Arch) const;
  /// What to add to that for a cubin, and ptxas's account of it.
  std::vector<std::string> cubinFlags() const;
  /// This compiler's words for flags that tune the code of nvcc.
  std::vector<std::string> translate(llvm::ArrayRef<std::string> Tuning) const;

  llvm::Expected<ProcessResult> run(llvm::ArrayRef<std::string> Command,
                                    double MostSeconds = 0) const {
    return runProcess(Command, Directory, MostSeconds,
                      compilerEnvironment(Environment));
  }
};

struct ArchitectureChoice {
  std::vector<Architecture> List;
  std::string Source;
};

/// Takes \p Requested, else the user's flags, else the local GPU, else the
/// compiler's default.
llvm::Expected<ArchitectureChoice>
chooseArchitectures(const CudaCompiler &Compiler,
                    llvm::ArrayRef<std::string> Requested, ToolAnswers &Tools);

/// The Clang at \p Path, with the toolkit that \p Flags lead it to.
llvm::Expected<CudaCompiler> describeClang(llvm::StringRef Path,
                                           CompileFlags Flags,
                                           llvm::StringRef Directory,
                                           ToolAnswers &Tools);

llvm::Expected<ArchitectureChoice>
architecturesOfClang(const CudaCompiler &Compiler,
                     llvm::ArrayRef<std::string> Requested, ToolAnswers &Tools);

/// The commands that `clang -###` printed in \p Log, in words.
std::vector<std::vector<std::string>> clangSteps(llvm::StringRef Log);

} // namespace regtrim
