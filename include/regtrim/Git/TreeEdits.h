// Another version of the user's files, as what it changes in the work tree.
// Getting it writes nothing there, nor to git's index.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <set>
#include <string>

namespace regtrim {

struct TreeEdits {
  struct Content {
    enum class Kind : char { Absent, File, Link } Is = Kind::Absent;
    std::string Text; ///< Of a file, or where a link points.
  };
  std::string Root; ///< Where the names were relative to.
  /// By absolute path, in a real directory.
  std::map<std::string, Content> Files;
  /// Files that git does not know or ignore. Both versions have them, since a
  /// build may have made them, but only the work tree compiles them.
  std::set<std::string> Untracked;
};

llvm::Expected<TreeEdits> editsOfRevision(const std::string &WorkTree,
                                          const std::string &Revision);

/// The patch applies in the working directory, or at the top of its work tree.
llvm::Expected<TreeEdits> editsOfPatch(const std::string &PatchFile);

} // namespace regtrim
