// Measures a git revision or a patch without touching the work tree. The other
// version is laid out in an overlay, and compiled by the work tree's commands.
#pragma once

#include "regtrim/Git/Git.h"
#include "regtrim/Measure/Version.h"

namespace regtrim {

struct OtherVersion {
  /// Keeps the overlay on disk, since its kernels may be compiled again.
  std::shared_ptr<const class OverlayDirectory> Folder;
  /// The paths in its report are the work tree's.
  MeasuredVersion Kernels;
  /// Of files that only this version has: they may never have been built.
  std::vector<std::string> ErrorsOfExtras;
  bool ReadsAnEdit = false;
};

/// Fails if a file that both versions have does not compile. Messages call the
/// version \p Name.
llvm::Expected<OtherVersion> measureOtherVersion(const CodeBase &Work,
                                                 const TreeEdits &Edits,
                                                 const std::string &Name,
                                                 MeasureStep Measure);

/// The same for a git revision of the work tree.
llvm::Expected<OtherVersion> measureRevision(const CodeBase &Work,
                                             const std::string &Revision,
                                             MeasureStep Measure);

/// Loads and measures the files on disk for a gate, to which a failed parse is
/// an error. With no paths and no database, it takes the working directory.
llvm::Expected<MeasuredVersion>
measureWorkTree(Request Asked, const Options &Common, MeasureStep Measure);

/// Whether a gate that is given no paths has a compilation database.
bool hasDatabase(const Options &Common);

/// Says in \p Into what the extra files that do not compile mean for it. If
/// there are new kernels, they may have come from there.
void reportExtras(const OtherVersion &Other, bool HasNewKernels, Report &Into);

} // namespace regtrim
