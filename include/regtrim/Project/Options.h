// The options that all commands share.
#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Recording/ElementDifference.h"

#include <functional>

namespace regtrim {

/// Follows the first compile error of a project with no database.
constexpr llvm::StringLiteral HowToPassFlags =
    "If it needs flags such as -I or -D, give them after --, under 'flags' in "
    ".regtrim.yaml or in compile_flags.txt, or name a build directory with -p.";

/// The same for `tune`, whose `--` is followed by a program.
constexpr llvm::StringLiteral HowToKeepFlags =
    "If it needs flags such as -I or -D, give them under 'flags' in "
    ".regtrim.yaml or in compile_flags.txt, or name a build directory with -p.";

struct ReplayOptions {
  std::string Directory; ///< Empty for no replay.
  Tolerance Allowed = {};
  /// For one run of a build, or of the user's command; 0 to derive it.
  double MostSeconds = 0;
  /// Finds the fastest annotation in `report` and `verify` too, and tries
  /// compiler flags.
  bool Sweeps = false;
  /// Searches no kernel whose replay shows that registers do not limit it.
  bool SkipsUnlikelyGains = false;
};

struct Options {
  std::string Database;        ///< A compile_commands.json, or its directory.
  bool FindsDatabase = true;   ///< Where none is given.
  bool LibraryKernels = false; ///< Measures those of others' code too.
  std::string Since; ///< A git revision; only what has changed since is taken.
  std::optional<Shard> Part;
  std::string NvccPath; ///< Empty to look for it.
  std::vector<std::string> NvccArguments;
  std::vector<std::string> Architectures;
  std::vector<std::string> KernelPatterns;
  /// If there are any, only the kernels with these symbols in some build.
  std::vector<std::string> LaunchedSymbols;
  std::optional<int> BlockSize;
  int MaxSpill = 0; ///< Bytes of spill stores that are no regression.
  unsigned Jobs = 1;
  /// For each compile. With 0, only variants have a limit, derived from the
  /// original's time.
  double MostCompileSeconds = 0;
  std::string CacheDirectory; ///< Empty for no cache.
  std::string ResourceDirectory;
  std::string HelperDirectory; ///< Of the recorder and the replayer.
  ReplayOptions Replay;
  /// The files that the caller will write. A run that reads one of them fails.
  std::vector<std::string> Outputs;
  /// An editor's texts, which take the place of those files on disk.
  Sources Unsaved;
  /// Where the runs of one session share precompiled headers, or empty.
  std::string PrecompiledDirectory;
  /// Told what is going on, from any thread but one at a time.
  std::function<void(llvm::StringRef)> Progress;

  bool replays() const { return !Replay.Directory.empty(); }
};

} // namespace regtrim
