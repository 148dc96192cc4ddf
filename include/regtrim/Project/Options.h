#pragma once

#include "regtrim/Core/Report.h"
#include "regtrim/Recording/Assemble.h"
#include "regtrim/Recording/ElementDifference.h"
#include "regtrim/Search/Problem.h"
#include "llvm/Support/Error.h"

namespace regtrim {

struct ReplayOptions {
  std::string Directory; ///< Empty for no replay.
  Tolerance Allowed = {};
  /// For one run of a build, or of the user's command; 0 to derive it.
  double MostSeconds = 0;
  /// Finds the fastest annotation in `report` and `verify` too, and tries
  /// compiler flags.
  bool Sweeps = false;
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
  std::optional<int> BlockSize;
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
};

struct FixOptions {
  Aim Wanted;
  /// `pass` or, with Force, `pass=variant`. Empty for all passes.
  std::vector<std::string> Passes;
  std::set<Safety> Allowed = {Safety::Safe};
  /// No edit that needs a later toolkit is offered: 1204 for CUDA 12.4.
  int OldestCuda = std::numeric_limits<int>::max();
  bool Force = false;
  /// Leave headers alone, as when the result goes to another file.
  bool MainFilesOnly = false;
  /// A shell command that builds and runs a test or a benchmark. While it runs,
  /// the patch that it tries is in the user's files.
  std::string RunCommand;
  bool RunIgnoresOutput = false;
};

struct RecordOptions {
  std::string Directory;
  std::string CuptiPath; ///< Empty to look for it.
  double LeastShare = RecorderSettings().LeastShare;
  uint64_t MostBytes = RecorderSettings().MostBytes;
};

/// The program shares regtrim's standard streams.
llvm::Expected<RecordReport> recordProgram(llvm::ArrayRef<std::string> Command,
                                           const Options &Common,
                                           const RecordOptions &Record);

/// \p Paths are files, or directories to search for `.cu` files; with a
/// database, none means all of it. A file that fails is listed in
/// Report::Errors, unless all do.
llvm::Expected<Report> reportKernels(llvm::ArrayRef<std::string> Paths,
                                     const Options &Common);

llvm::Expected<Report> verifyEdit(const std::string &OldFile,
                                  const std::string &NewFile,
                                  const Options &Common);

/// Joins the JSON that the shards of one job printed into what one run gives.
llvm::Expected<Report> mergeShards(llvm::ArrayRef<std::string> Files);

/// Leaves the files as they were: the patch is in Report::Changes.
llvm::Expected<Report> fixKernels(llvm::ArrayRef<std::string> Paths,
                                  const Options &Common, const FixOptions &Fix);

/// Writes no file unless each is writable and still as it was read.
llvm::Error applyChanges(llvm::ArrayRef<FileChange> Changes);

} // namespace regtrim
