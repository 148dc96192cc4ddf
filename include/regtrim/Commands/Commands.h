// The commands, apart from `check` and those of the editor. Each returns what
// is to be shown, and prints nothing. `Paths` are files, or directories to
// search for `.cu` files; with a database, none means all of it.
#pragma once

#include "regtrim/Core/Explanation.h"
#include "regtrim/Optimize/FixOptions.h"
#include "regtrim/Project/Options.h"
#include "regtrim/Recording/Assemble.h"

namespace regtrim {

/// A file that fails is listed in Report::Errors, unless all do.
llvm::Expected<Report> reportKernels(llvm::ArrayRef<std::string> Paths,
                                     const Options &Common);

struct ExplainOptions {
  /// Empty to look beside ptxas, then on PATH.
  std::string NvdisasmPath;
  /// Fills in KernelExplanation::Suggested, which takes as long as `fix`.
  std::optional<FixOptions> Search;
};

/// Explains the kernels that reportKernels would report. Beyond that it costs
/// each unit one compile with line information, one parse, and two runs of
/// nvdisasm. A missing nvdisasm is no failure: see WhyNoLiveRanges.
llvm::Expected<Explanation> explainKernels(llvm::ArrayRef<std::string> Paths,
                                           const Options &Common,
                                           const ExplainOptions &How = {});

/// Leaves the files as they were: the patch is in Report::Changes.
llvm::Expected<Report> fixKernels(llvm::ArrayRef<std::string> Paths,
                                  const Options &Common, FixOptions Fix);

/// Compares two versions of one file.
llvm::Expected<Report> verifyEdit(const std::string &OldFile,
                                  const std::string &NewFile,
                                  const Options &Common);

/// Compares the work tree, as the new version, with a git revision.
llvm::Expected<Report> verifyRevision(llvm::ArrayRef<std::string> Paths,
                                      const std::string &Revision,
                                      const Options &Common);

/// Compares the work tree, as the old version, with what a patch makes of it.
llvm::Expected<Report> verifyPatch(llvm::ArrayRef<std::string> Paths,
                                   const std::string &PatchFile,
                                   const Options &Common);

/// Joins the JSON that the shards of one job printed into what one run gives.
llvm::Expected<Report> mergeShards(llvm::ArrayRef<std::string> Files);

struct RecordOptions {
  std::string Directory;
  std::string CuptiPath; ///< Empty to look for it.
  double LeastShare = RecorderSettings().LeastShare;
  uint64_t MostBytes = RecorderSettings().MostBytes;
  /// Sends the program's standard output to standard error.
  bool DivertsOutput = false;
};

/// The program shares regtrim's standard streams.
llvm::Expected<RecordReport> recordProgram(llvm::ArrayRef<std::string> Command,
                                           const Options &Common,
                                           const RecordOptions &Record);

/// Records the program, and searches the kernels that take its time. Without a
/// directory in \p Record, the recording is deleted afterwards.
llvm::Expected<Report> tuneProgram(llvm::ArrayRef<std::string> Paths,
                                   llvm::ArrayRef<std::string> Command,
                                   Options Common, RecordOptions Record,
                                   const FixOptions &Fix);

/// Tries each tool as the commands would use it, and caches nothing.
std::vector<ToolStatus> examineMachine(const Options &Common);

} // namespace regtrim
