#pragma once

#include "regtrim/Support/Process.h"
#include "regtrim/Toolchain/NvccFlags.h"

namespace regtrim {

/// Machine code for Real, made from PTX for Virtual.
struct Architecture {
  std::string Real;    ///< sm_90a
  std::string Virtual; ///< compute_90a
  bool operator==(const Architecture &) const = default;

  int level() const;        ///< 90
  int virtualLevel() const; ///< 90
};

/// 1300 for 13.0.88; 0 for what is no version.
int numberOfVersion(llvm::StringRef Version);

/// The installed compiler, with the user's flags.
struct Nvcc {
  std::string Path;
  std::string Version; ///< 13.0.88
  NvccFlags Flags;

  /// Looks at \p Chosen if given, else on PATH, else in $CUDA_HOME and
  /// $CUDA_PATH.
  static llvm::Expected<Nvcc> find(llvm::StringRef Chosen, NvccFlags Flags);

  int versionNumber() const { return numberOfVersion(Version); }

  /// The command that treats a file as the user's build does, for one
  /// architecture. \p First takes precedence over the user's search paths.
  std::vector<std::string>
  command(const Architecture &Arch,
          llvm::ArrayRef<std::string> First = {}) const;
};

struct ArchitectureChoice {
  std::vector<Architecture> List;
  std::string Source;
};

/// Takes \p Requested, else the user's flags, else the local GPU, else nvcc's
/// default.
llvm::Expected<ArchitectureChoice>
chooseArchitectures(const Nvcc &Compiler,
                    llvm::ArrayRef<std::string> Requested);

/// The commands that `nvcc --dryrun` printed in \p Log, in words.
std::vector<std::vector<std::string>> dryRunSteps(llvm::StringRef Log);

/// The value of a variable that `nvcc --dryrun` printed in \p Log.
llvm::StringRef dryRunVariable(llvm::StringRef Log, llvm::StringRef Name);

} // namespace regtrim
