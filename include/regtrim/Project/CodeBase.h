// All that is known of the user's build as it is on disk. The units that may
// bear on the request are scanned and indexed, and only those that it is for
// are compiled.
#pragma once

#include "regtrim/Project/EditPolicy.h"

namespace regtrim {

/// Once loaded, it may be shared between threads.
struct CodeBase {
  const Request Asked;
  const Options &Common;
  const std::unique_ptr<Services> Tools;
  BuildPlan Plan;
  UnitList Units = {Common, *Tools, Asked.Kind};
  ProjectIndex Index = {};
  EditPolicy Policy = {Plan, Units, Tools->Scans, Index};
  /// By kernel, the files in which the units that define it launch it.
  std::map<FunctionId, std::set<std::string>> LaunchFiles = {};
  /// The --kernel patterns that match no kernel of any unit.
  std::set<std::string> UnmatchedPatterns = {};
  /// What they could have been instead. It is empty if there is no pattern.
  std::set<std::string> KernelNames = {};
  /// What the entries that have no unit, as they cannot matter, may read.
  std::set<std::string> InputsOfUnread = {};
  /// The headers whose helpers are not edited, as too many files include them.
  std::set<std::string> CommonHeaders = {};
  bool OmitsLibraryKernels = false;
};

/// What to do when only some of the requested files compile.
enum class BrokenFiles : char { Skip, Fail };

/// A file that does not compile is no failure: see UnitList::errors().
llvm::Expected<std::unique_ptr<CodeBase>> loadCodeBase(const Request &Asked,
                                                       const Options &Common);

/// Fails, with the likeliest reason, unless there is a kernel to work on.
llvm::Error requireKernels(const CodeBase &Base, BrokenFiles Broken);

/// Does both.
llvm::Expected<std::unique_ptr<CodeBase>>
loadKernels(const Request &Asked, const Options &Common, BrokenFiles Broken);

/// Fails unless \p Patterns, which match no kernel of \p Base, is empty.
llvm::Error refuseUnmatched(const CodeBase &Base,
                            const std::set<std::string> &Patterns);

/// Fails if a write to \p Output would replace a file that the build reads.
llvm::Error checkIsNoInput(const CodeBase &Base, const std::string &Output);

/// The heading of a report, and the warnings about files.
Report newReport(const CodeBase &Base);

} // namespace regtrim
