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
  using VisitedFile = std::pair<const std::string, Visit>;

  /// What one entry may read.
  struct Reach {
    std::vector<const VisitedFile *> Files;
    /// The names that its flags lead to no file for: those that it includes in
    /// every build, and those that an #if guards.
    std::set<llvm::StringRef> Missing, MissingInBranch;
  };

  struct Setup {
    const Sources &Unsaved;       ///< Read in place of the files on disk.
    llvm::StringSet<> Names = {}; ///< The words whose mentions are noted.
    bool SkipsCudaOnly = false;   ///< Sees the files as a host compiler does.
    /// Says which files in system directories to follow. Null for none.
    std::function<bool(const std::string &)> IsOwn = nullptr;
  };

  explicit IncludeWalk(Setup How) : How(std::move(How)) {}

  void add(const BuildEntry &Start) { follow(Start); }
  /// Adds \p Start, and tells what it alone leads to.
  Reach reachOf(const BuildEntry &Start);

  std::map<std::string, Visit> Visited; ///< By real path.
  /// An entry that reaches an #include whose name a macro gives, or whose
  /// search path is unknown; or empty.
  std::string WithComputedInclude;

private:
  struct Node;
  /// The files that an #include may mean.
  struct Targets {
    std::vector<Node *> Followed;
    bool Exists = false;
  };
  /// A file as one search path finds it.
  struct Node {
    std::string Spelled;
    VisitedFile *File = nullptr;
    std::vector<std::pair<const FileScan::Include *, Targets>> Includes = {};
  };
  /// What is known for one search path.
  struct Graph {
    llvm::StringMap<Node> Nodes;
    llvm::StringMap<Targets> OnPath; ///< By the name in an #include.
  };

  /// Returns the source file and the files of -include.
  std::vector<Node *> follow(const BuildEntry &Start);
  void read(Node &Next, const BuildEntry &Start);

  const Setup How;
  /// By search path, and by whether it is an OptiX program's.
  std::map<std::pair<std::vector<IncludeDirectory>, bool>, Graph> Graphs;
};

} // namespace regtrim
