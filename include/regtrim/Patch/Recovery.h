#pragma once

#include "regtrim/Patch/Journal.h"

namespace regtrim {

/// Leaves the files of \p Record with all of its changes or none, and ends it.
/// It overwrites only text that the journal holds. Returns what the user should
/// be told, if anything. After a failure the journal is still there.
llvm::Expected<std::string> settle(Journal &Record);

struct Recovery {
  std::vector<std::string> Messages;
  bool Failed = false; ///< A journal is left for a later run.
};

/// Settles what killed runs have left in or beside \p Paths and, with
/// \p Anywhere, whatever the user's state directory knows of.
Recovery recoverPatches(llvm::ArrayRef<std::string> Paths,
                        bool Anywhere = true);

/// A warning for each file with other hard links, which would keep the old
/// text.
std::vector<std::string> hardLinkWarnings(llvm::ArrayRef<FileChange> Changes);

} // namespace regtrim
