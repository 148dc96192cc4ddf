// Compiles some units of a code base with edits in place, and gives the figures
// of their kernels. One search works on one such set.
#pragma once

#include "regtrim/Project/CodeBase.h"
#include "regtrim/Toolchain/Assembler.h"

#include <deque>

namespace regtrim {

/// A run of a tool that gave no answer, so that a search saw less than it
/// should have.
struct ToolFailure {
  enum class Kind : char { Compile, Parse, OutOfSpace };
  std::string Message;
  Kind Is;
  auto operator<=>(const ToolFailure &) const = default;
};

/// An instance is known by its number in Instances, Details and each Outcome.
class UnitSet {
public:
  /// The units with these \p Numbers have been compiled. \p Base must outlive
  /// the set.
  UnitSet(const CodeBase &Base, llvm::ArrayRef<size_t> Numbers);

  /// Fills in Texts, which edits need.
  llvm::Error readTexts();
  bool mayEdit(const std::string &File) const {
    return Editable.contains(File);
  }

  /// Compiles each set of edited files, in every unit that reads one of them.
  std::vector<Outcome> measure(llvm::ArrayRef<Sources> Edited);
  /// Compiles the files on disk once with each set of further flags.
  std::vector<Outcome>
  measureWithFlags(llvm::ArrayRef<std::vector<std::string>> FlagSets);
  /// The instance as \p Edited gives it under -fmad=false.
  std::optional<Resources> compileUnfused(size_t Number, const Sources &Edited);
  /// Fails unless the host side too compiles with \p Edited in place.
  llvm::Error checkHostBuild(const Sources &Edited);

  /// Until this is called, screen() gives nothing.
  void enableScreening();
  /// What ptxas alone makes of a build of the instance under \p Cap.
  std::optional<Figures> screen(size_t Number, const Figures &Built,
                                CapDirectives Cap);
  /// The PTX of the unit with this \p Number; empty if it does not compile.
  std::string ptxOf(size_t Number, const Sources &Edited);
  /// What ptxas makes of \p Ptx, a version of the instance and no other kernel.
  std::optional<Figures> assemble(size_t Number, llvm::StringRef Ptx);

  /// \p Used with the occupancy that it gives the instance.
  Figures figuresOf(size_t Number, const Resources &Used) const;
  /// Works out Baseline again, as a change to an instance's launches requires.
  void updateBaseline();

  const Unit &unitOf(size_t Number) const {
    return Units[Details[Number].UnitNumber];
  }
  /// The other units of the link that gives the instance its counts, each with
  /// its build as on disk.
  std::vector<std::pair<const Unit *, const Compilation *>>
  linkedWith(size_t Number) const;
  /// Whether \p Source, one of Units, is the first with its file and command.
  /// Its other architectures have the same host side.
  bool isFirstOfItsCommand(const Unit &Source) const;

  /// May be called from any thread. Later reports warn of the failure.
  void noteFailure(ToolFailure::Kind Is, std::string Message);
  const std::set<ToolFailure> &failures() const { return Failures; }
  void announce(const llvm::Twine &Activity) const {
    Tools.Status.announce(Activity);
  }

  /// The warnings of a report, with no heading and no kernels.
  Report newReport() const;
  /// The instance as it is on disk.
  KernelReport describe(size_t Number) const;
  /// The instances to report, in source order, each header's once.
  std::vector<size_t> selectedInstances() const;

  const CodeBase &Base;
  const Options &Common;
  Services &Tools;
  ProjectIndex Index; ///< Of these units' kernels, by what all of Base shows.
  std::vector<Architecture> Architectures; ///< Of all the units.
  std::vector<Unit> Units;
  Sources Texts; ///< Of the user's files.
  std::vector<Instance> Instances;
  std::vector<InstanceDetail> Details;
  Outcome Baseline;
  std::string ReplayDevice; ///< The GPU of the replay, or empty.

private:
  /// The unit \p Own, and then those that it is linked with.
  llvm::SmallVector<size_t> unitsInLinksOf(size_t Own) const;
  /// Links \p Own, which stands for \p Unit, with the others as written.
  Compilation linkInPlaceOf(size_t Unit, const Compilation &Own);
  ArtifactDirs artifactDirs() const;
  /// A compiler that hangs or is killed counts as a failed compile.
  Compilation compile(const Unit &Source, const Sources &Edited);
  Outcome gather(llvm::ArrayRef<const Compilation *> OfUnits) const;

  /// Units that are linked together, and those whose counts that link gives.
  struct Link {
    std::vector<size_t> Units, Served;
  };
  std::vector<Link> Links;
  /// The files that the policy allows, and that no unit outside the set reads.
  std::set<std::string> Editable;
  const std::vector<size_t> NumbersInBase; ///< By unit.
  std::vector<Compilation> Untouched;      ///< By unit.
  std::map<std::pair<size_t, std::string>, Compilation> Compiled;
  double MostCompileSeconds = 0;
  std::set<ToolFailure> Failures;
  std::mutex FailuresLock;

  std::deque<Assembler> Assemblers; ///< By unit, once screening is on.
};

/// One build of one instance: as it is on disk, or with edits.
struct KernelBuild {
  UnitSet &Files;
  size_t Number;
  const Sources &Edited;
  const Figures &Built;
};

} // namespace regtrim
