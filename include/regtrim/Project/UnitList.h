// The units of a build: one for each file, command and architecture.
#pragma once

#include "regtrim/Core/ValueLayout.h"
#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Project/BuildPlan.h"
#include "regtrim/Project/Services.h"
#include "regtrim/Search/Problem.h"

namespace regtrim {

/// What is known of a kernel instance beyond what a search needs.
struct InstanceDetail {
  size_t UnitNumber = 0; ///< In a UnitSet.
  std::string Symbol;
  KernelName Name;
  /// Its own line, or that of the lambda or function object that it runs.
  Location Where;
  std::optional<Location> DefinedAt; ///< Its own line in that case.
  KernelRoots Roots;
  /// The bare names of its unit's device variables that the host may set.
  std::set<std::string> SettableVariables;
  KernelIdentity Identity;
};

struct ProjectUnit {
  Unit Source;
  size_t EntryNumber = 0;   ///< In the build plan.
  std::string MainFile;     ///< The real path of Source.File.
  std::string Problem;      ///< Why it does not compile, or empty.
  bool IsRequested = false; ///< It may have kernels that the request is for.
  bool IsInShard = false;   ///< It is requested, and not left to another shard.

  std::string WhyUnparsed; ///< Why Clang has not seen all of it, or empty.
  std::string LostLaunch;  ///< Says which launch Clang has not seen, or empty.
  bool IsTooLarge = false; ///< A function is past a limit of the search.
  bool CallsOut = false;   ///< One of its kernels may call into another unit.
  std::vector<FunctionId> Kernels; ///< As Clang sees them.

  std::optional<Compilation> Built;
  /// Its number in UnitList::links(), if other units bear on its counts.
  std::optional<size_t> Link;
  /// What nvlink said if it failed, either of symbols that a library may
  /// define, or of something that no library would mend.
  std::string Unresolved, LinkFailure;
  /// Both have one entry for each kernel of Built.
  std::vector<Instance> Instances;
  std::vector<InstanceDetail> Details;

  bool hasSelected() const;
  /// Whether it is compiled, and other units may change its counts.
  bool dependsOnLink() const;
};

/// A unit is known by its number in this list. One that fails stays in it.
class UnitList {
public:
  /// Both must outlive the list.
  UnitList(const Options &Common, Services &Tools, Report::Command For)
      : Common(Common), Tools(Tools), KeepsPtx(For != Report::Command::Report) {
  }

  /// Adds and scans the units of the entries with these numbers.
  void addEntries(const BuildPlan &Plan, llvm::ArrayRef<size_t> Numbers);
  /// Compiles the units with these numbers, unless that was done or has failed.
  void compile(llvm::function_ref<bool(size_t)> IsNeeded);
  /// Notes that some units are linked together, and returns the link's number.
  size_t addLink(std::vector<size_t> Numbers);

  size_t size() const { return Units.size(); }
  auto begin() { return Units.begin(); }
  auto end() { return Units.end(); }
  auto begin() const { return Units.begin(); }
  auto end() const { return Units.end(); }
  ProjectUnit &operator[](size_t Number) { return Units[Number]; }
  const ProjectUnit &operator[](size_t Number) const { return Units[Number]; }
  llvm::ArrayRef<std::vector<size_t>> links() const { return Links; }

  /// The real paths of the user's files that some unit reads.
  auto files() const { return llvm::make_first_range(Readers); }
  bool reads(const std::string &File) const { return Readers.contains(File); }
  llvm::ArrayRef<size_t> readersOf(const std::string &File) const;
  bool isMainFile(const std::string &File) const;

  /// The units with a selected kernel, and those that are linked with them.
  std::vector<size_t> selected() const;
  /// Why requested units do not compile or link, once for each file.
  std::vector<std::string> errors() const;
  /// A gate must not pass what Clang has not read, so this makes errors of the
  /// warnings about that.
  void requireParses(Report &Measured) const;

private:
  const Options &Common;
  Services &Tools;
  const bool KeepsPtx; ///< For trying caps, and for the check of results.
  std::vector<ProjectUnit> Units;
  std::set<std::string> MainFiles;
  std::map<std::string, std::vector<size_t>> Readers;
  std::vector<std::vector<size_t>> Links;
};

} // namespace regtrim
