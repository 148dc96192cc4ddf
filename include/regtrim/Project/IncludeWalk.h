#pragma once

#include "regtrim/Frontend/FileScan.h"
#include "regtrim/Project/BuildPlan.h"

namespace regtrim {

/// Follows the #include lines of files that Clang does not parse.
class IncludeWalk {
public:
  struct Visit {
    FileScan Contents;
    std::string From; ///< The name of the first entry that led there.
  };

  /// Notes mentions of \p Names. With \p AsHost, skips what only CUDA sees.
  /// Outside the user's search path, follows only what \p IsOwn.
  IncludeWalk(llvm::StringSet<> Names, bool AsHost,
              std::function<bool(const std::string &)> IsOwn)
      : Names(std::move(Names)), AsHost(AsHost), IsOwn(std::move(IsOwn)) {}

  void add(const BuildEntry &Start);

  Sources Unsaved;                      ///< Read in place of the files on disk.
  std::map<std::string, Visit> Visited; ///< By real path.
  /// An entry that reaches an #include whose name a macro gives, or empty.
  std::string Unbounded;

private:
  const llvm::StringSet<> Names;
  const bool AsHost;
  const std::function<bool(const std::string &)> IsOwn;
  /// For each search path, the files already followed with it.
  std::map<std::vector<IncludeDirectory>, std::set<std::string>> Followed;
};

} // namespace regtrim
