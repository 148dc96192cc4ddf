// Chooses the entries of a build that must be scanned and parsed for a request.
// The others are only lexed, which shows that they cannot change the answer.
#pragma once

#include "regtrim/Project/CodeBase.h"
#include "regtrim/Project/IncludeWalk.h"

namespace regtrim {

struct UnitFacts;

/// Each trial of an edit compiles all the files that include it.
constexpr size_t MostReadersOfHelper = 16;

/// What the units that have been parsed make worth looking for in the others.
struct Interests {
  llvm::StringSet<> Names;      ///< Of kernels, and of runtime functions.
  std::set<std::string> Files;  ///< Those that may be edited.
  bool HasSharedKernel = false; ///< Another unit can name one of the kernels.
  bool Links = false;           ///< All relocatable code matters.
};

/// It compiles the relocatable units in question, to see what they need.
Interests findInterests(CodeBase &Base, llvm::ArrayRef<UnitFacts> Parses);

/// An entry is known by its number in the plan. Each is given out once.
class NeededEntries {
public:
  explicit NeededEntries(CodeBase &Base);

  /// The files, other than named ones, that more than MostReadersOfHelper of
  /// the sources may include.
  std::set<std::string> commonHeaders();

  /// Those that may hold or include what was named.
  std::vector<size_t> first();
  /// Those that have something of \p Wanted.
  std::vector<size_t> next(const Interests &Wanted);
  bool leavesOutAny() const { return !Unread.empty(); }
  /// The real paths of the files that the other entries may read.
  std::set<std::string> inputsOfTheRest() const;

private:
  using Reach = IncludeWalk::Reach;

  std::vector<size_t>
  take(llvm::function_ref<bool(const BuildEntry &, const Reach &)> IsNeeded);
  bool isOwn(const std::string &File) const;
  bool hasComputedInclude(const Reach &Read) const;
  /// Whether it includes a file that the walk has not found.
  bool missesAFile(const BuildEntry &Entry, const Reach &Read);
  bool isSystemHeader(llvm::StringRef Name);
  std::vector<size_t> takeUsersOf(const llvm::StringSet<> &Names);

  CodeBase &Base;
  IncludeWalk Walk;
  std::map<size_t, Reach> Unread;
  llvm::StringSet<> SoughtNames;
  std::optional<std::vector<std::string>> SystemDirectories;
  llvm::StringMap<bool> SystemHeaders;
};

} // namespace regtrim
