#pragma once

#include "regtrim/Measure/Mirror.h"
#include "regtrim/Measure/Version.h"

namespace regtrim {

/// Another version of the sources, compiled by the work tree's commands.
struct OtherVersion {
  std::unique_ptr<Mirror> Tree;
  /// The paths in its report are the work tree's.
  Measured Kernels;
  /// Of files that only this version has: they may never have been built.
  std::vector<std::string> ErrorsOfExtras;
  bool ReadsAnEdit = false;
};

/// Fails if a file that both versions have does not compile. Messages call the
/// version \p Name. \p IsOriginal is whether it is the older of the two.
llvm::Expected<OtherVersion> measureOtherVersion(const CodeBase &Work,
                                                 TreeEdits Edits,
                                                 const std::string &Name,
                                                 bool IsOriginal);

/// The same for a git revision of the work tree.
llvm::Expected<OtherVersion> measureRevision(const CodeBase &Work,
                                             const std::string &Revision);

/// Loads and measures the files on disk, as `report` does, but for a gate.
llvm::Expected<Measured> measureWorkTree(llvm::ArrayRef<std::string> Paths,
                                         const Options &Common, bool IsOriginal,
                                         bool HasOtherVersion);

bool hasDatabase(const Options &Common);

/// A file that the request is for.
std::string someSourceOf(const CodeBase &Base);

/// Says in \p Into what the extra files that do not compile mean for it. If
/// there are new kernels, they may have come from there.
void reportExtras(const OtherVersion &Other, bool HasNewKernels, Report &Into);

} // namespace regtrim
