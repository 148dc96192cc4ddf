#pragma once

#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Project/BuildPlan.h"
#include "regtrim/Support/Progress.h"
#include "regtrim/Toolchain/Linker.h"
#include "regtrim/Toolchain/Scanner.h"

namespace regtrim {

class IncludeWalk;

/// What the engine knows of an instance beyond what a search needs.
struct InstanceDetail {
  size_t UnitNumber = 0; ///< In a Project.
  std::string Symbol;
  KernelName Name;
  /// Its own line, or that of the lambda or function object that it runs.
  Location Where;
  std::optional<Location> DefinedAt; ///< Its own line in that case.
  KernelRoots Roots;
  KernelIdentity Identity;
};

/// Every unit of a build, as it is on disk. All are scanned and indexed, since
/// any may launch a kernel or include a header; only those that the request
/// concerns are compiled. Once loaded, it may be shared between threads.
class CodeBase {
public:
  struct Member {
    Unit Source;
    size_t EntryNumber = 0;
    bool IsAsked = false;  ///< It may have kernels that the request is for.
    bool IsWanted = false; ///< And it is this shard's to compile.
    std::string Problem;   ///< Why it does not compile, or empty.
    std::string Unparsed;  ///< Why Clang has not seen all of it, or empty.
    std::vector<FunctionId> Kernels; ///< As Clang sees them.
    std::string LostLaunch; ///< Says which launch Clang has not seen, or empty.
    /// What nvlink said, if it failed: of symbols that only a library can
    /// define, or of something that no library would mend.
    std::string Unresolved, LinkFailure;
    std::optional<Compilation> Built;
    std::optional<size_t>
        Link; ///< In Links, if other units bear on its counts.
    std::vector<Instance> Instances;
    std::vector<InstanceDetail> Details;

    bool hasSelected() const;
  };

  /// A file that fails is left out, and listed in errors().
  static llvm::Expected<std::unique_ptr<CodeBase>> load(const Request &Asked,
                                                        const Options &Common);

  /// Fails unless there is a kernel to work on and, if \p Strict, no error.
  /// Unless it \p HasOtherVersion, each --kernel pattern has to match one.
  llvm::Error check(bool Strict, bool HasOtherVersion = false) const;
  /// Of the files that were asked for.
  std::vector<std::string> errors() const;
  /// A gate does not pass what Clang has not read, so this makes errors of
  /// that.
  void requireParses(Report &Measured) const;
  /// Those of the --kernel patterns that match no kernel of any unit.
  const std::set<std::string> &unmatchedPatterns() const { return Unmatched; }
  /// Fails if a write to \p Output would replace a file that the build reads.
  llvm::Error checkIsNoInput(const std::string &Output) const;
  /// The heading of a report, and the warnings about files.
  Report newReport() const;

  /// The members with a selected kernel, and those linked with them.
  std::vector<size_t> selectedMembers() const;
  /// Those, and the ones that see what a search for their kernels may edit.
  std::vector<size_t> membersToEdit() const;
  /// The files that a search for \p Kernels may edit.
  std::set<std::string> filesAtStake(const std::set<FunctionId> &Kernels) const;
  /// Why no edit may touch the file with this real path, or empty.
  std::string whyFrozen(const std::string &File) const;

  /// The hashes of the user's files that the member has read, by real path.
  std::map<std::string, std::string> inputsOf(size_t Number) const;

  void freezeAllBut(const std::string &File, const std::string &Why);

  const Request Asked;
  const Options &Common;
  const Cache Results;
  mutable ToolAnswers Tools;
  mutable Parser Clang;
  mutable Linker Nvlink;
  mutable Progress Status;
  /// Where relocatable code is kept and, with a replay, runnable code.
  std::optional<ScratchDirectory> Objects, Shelf;

  BuildPlan Plan;
  std::vector<Member> Members;
  std::map<std::string, std::vector<size_t>> Readers; ///< Of each user's file.
  std::vector<std::vector<size_t>> Links; ///< Members that are linked together.
  ProjectIndex Index;

private:
  CodeBase(Request Asked, const Options &Common);
  void scanEntries(size_t First);
  llvm::Error addStrays();
  void parse();
  void compile(llvm::function_ref<bool(size_t)> IsNeeded);
  void compileReaders();

  // Selection.cpp
  llvm::Error chooseMembers();
  llvm::Error keepChanged();
  bool isNamed(llvm::StringRef File) const;
  bool isLibrary(const std::string &File) const;
  /// Whether a kernel of the member may call into another unit.
  bool callsOut(size_t Number) const;
  std::optional<BlockSize> statedSize(const KernelName &Name) const;
  llvm::Error listInstances();
  void addInstance(size_t Number, const std::string &Symbol);

  // Boundaries.cpp
  void findLaunchFiles();
  void buildIndex();
  void freezeForHost(const IncludeWalk &Host);
  void freezeFailures();
  void markFrozenFunctions();

  // Links.cpp
  void findLinks();

  mutable Scanner Scans;
  /// By member, until the instances are listed.
  std::vector<UnitFacts> Readings;
  /// By kernel, the files in which the units that define it launch it.
  std::map<FunctionId, std::set<std::string>> LaunchFiles;
  std::map<std::string, std::string> Frozen; ///< The reasons, by file.
  std::string WhyHeadersFrozen;
  std::set<std::string> MainFiles;
  size_t LibraryKernelsLeftOut = 0;
  std::set<std::string> Unmatched;
};

/// Fails unless \p Patterns, which match no kernel, is empty.
llvm::Error refuseUnmatched(const std::set<std::string> &Patterns);

} // namespace regtrim
