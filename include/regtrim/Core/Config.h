// The settings of a project, as its .regtrim.yaml gives them.
#pragma once

#include "regtrim/Core/Rule.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace regtrim {

constexpr llvm::StringLiteral ConfigFileName = ".regtrim.yaml";

struct KernelSettings {
  std::optional<int> MaxRegisters, MinBlocks, BlockSize;
  bool operator==(const KernelSettings &) const = default;
};

/// Lets the findings about some kernels pass.
struct Waiver {
  std::string Pattern;     ///< A glob, as for --kernel.
  std::vector<Rule> Rules; ///< Empty for all but Launch and Undecided.
  std::string Reason;
  unsigned Line = 0;

  bool covers(Rule Broken, llvm::ArrayRef<std::string> Names) const;
};

struct CheckSettings {
  std::string Baseline; ///< Absolute, or empty.
  std::map<Rule, Severity> Severities;
  std::vector<Waiver> Waivers;

  Severity severityOf(Rule Id) const;
};

/// A project's settings. What the file leaves out is empty or absent.
struct Config {
  struct KernelRule {
    std::string Pattern; ///< A glob, as for --kernel.
    KernelSettings Settings;
    unsigned Line = 0;
  };

  std::string File; ///< In a real directory; empty if there is none.
  std::vector<std::string> Architectures;
  std::vector<std::string> Flags; ///< For nvcc, with paths relative to File.
  std::vector<std::string> Passes;
  std::vector<std::string> Excluded; ///< Globs, relative to File's directory.
  std::optional<int> OldestCuda;     ///< 1204 for CUDA 12.4.
  std::vector<KernelRule> Kernels;   ///< In the order of the file.
  CheckSettings Check;

  /// Whether a glob matches \p Path, or a directory above it, under its own
  /// name or its real one. It may be relative to the working directory.
  bool excludes(llvm::StringRef Path) const;

  /// From the rules that match any of a kernel's \p Names. For each setting,
  /// the last rule that has it wins.
  KernelSettings settingsFor(llvm::ArrayRef<std::string> Names) const;
};

/// Reads \p Text as the contents of \p File. An error starts with the file and
/// the line. Pass names are checked if there are \p KnownPasses.
llvm::Expected<Config>
parseConfig(llvm::StringRef Text, llvm::StringRef File,
            llvm::ArrayRef<llvm::StringRef> KnownPasses = {});

/// Reads the nearest file in or above \p Path, which is a file or a directory.
/// With none, the result is empty.
llvm::Expected<Config>
findConfig(llvm::StringRef Path,
           llvm::ArrayRef<llvm::StringRef> KnownPasses = {});

} // namespace regtrim
