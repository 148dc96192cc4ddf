// Follows the #include lines of files that Clang does not parse.
#pragma once

#include "regtrim/Frontend/FileScan.h"
#include "regtrim/Project/BuildPlan.h"

namespace regtrim {

class IncludeWalk {
public:
  struct Visit {
    FileScan Contents;
    std::string From; ///< The name of the first entry that led there.
  };

  struct Setup {
    const Sources &Unsaved;       ///< Read in place of the files on disk.
    llvm::StringSet<> Names = {}; ///< The words whose mentions are noted.
    bool SkipsCudaOnly = false;   ///< Sees the files as a host compiler does.
    /// Says which files in system directories to follow. Null for none.
    std::function<bool(const std::string &)> IsOwn = nullptr;
  };

  explicit IncludeWalk(Setup How) : How(std::move(How)) {}

  void add(const BuildEntry &Start);

  std::map<std::string, Visit> Visited; ///< By real path.
  /// An entry that reaches an #include whose name a macro gives, or empty.
  std::string WithComputedInclude;

private:
  const Setup How;
  /// For each search path, the files already followed with it.
  std::map<std::vector<IncludeDirectory>, std::set<std::string>> Followed;
};

} // namespace regtrim
