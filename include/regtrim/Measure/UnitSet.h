#pragma once

#include "regtrim/Project/CodeBase.h"
#include "regtrim/Toolchain/Assembler.h"

#include <deque>

namespace regtrim {

/// Some units of a code base, which are measured and edited together.
class Project {
public:
  /// \p Members have been compiled. \p Base must outlive the project.
  Project(const CodeBase &Base, llvm::ArrayRef<size_t> Members, unsigned Jobs);

  /// Fills in Texts, which edits need.
  llvm::Error readTexts();

  /// Compiles each set of edited files, in every unit that reads one of them.
  std::vector<Outcome> measure(llvm::ArrayRef<Sources> Edited);

  /// From now on keeps the PTX of each compile, which screen() needs.
  void keepPtx();
  /// What ptxas alone makes of a build of the instance under \p Cap.
  std::optional<Figures> screen(size_t Number, const Figures &Built,
                                CapDirectives Cap);
  /// \p Used with the occupancy that it gives the instance.
  Figures figuresOf(size_t Number, const Resources &Used) const;

  /// Compiles the files on disk once with each set of further flags.
  std::vector<Outcome>
  measureWithFlags(llvm::ArrayRef<std::vector<std::string>> FlagSets);
  /// The instance as \p Edited gives it under -fmad=false.
  std::optional<Resources> compileUnfused(size_t Number,
                                          const Sources &Edited) const;

  /// Where the source does not tell how a kernel is launched, takes occupancy
  /// from \p Recorded. That proves nothing about other runs, so a block size
  /// stays unknown. Fails if a recorded kernel has other parameters now.
  llvm::Error adopt(const Manifest &Recorded);

  /// Whether \p Source, one of Units, is the first with its file and command.
  /// Its other architectures have the same host side.
  bool isFirstOfItsCommand(const Unit &Source) const;

  /// Adds to the warnings of later reports, from any thread.
  void warn(std::string Mishap) const;
  /// The warnings of a report, with no heading and no kernels.
  Report newReport() const;
  /// The instance as it is on disk.
  KernelReport describe(size_t Number) const;
  /// The instances to report, in source order, each header's once.
  std::vector<size_t> selectedInstances() const;

  void announce(const llvm::Twine &Activity) { Base.Status.announce(Activity); }

  const CodeBase &Base;
  Options Common; ///< With this project's share of the jobs.
  Parser &Clang;
  const Cache &Results;
  ProjectIndex Index; ///< Of these units' kernels, by what all of Base shows.
  /// With a replay: where cubins are kept, and the GPU that runs them.
  const std::optional<ScratchDirectory> &Shelf;
  std::string ReplayDevice;

  ArchitectureChoice Architectures; ///< Of all the units.
  std::vector<Unit> Units;
  Sources Texts; ///< Of the user's files.
  std::vector<Instance> Instances;
  using Detail = InstanceDetail;
  std::vector<Detail> Details;
  Outcome Baseline;

private:
  const ScratchDirectory *shelf() const { return Shelf ? &*Shelf : nullptr; }
  void gatherBaseline();
  /// A compiler that hangs or is killed counts as a failed compile.
  Compilation compile(const Unit &Source, const Sources &Edited) const;
  Outcome gather(llvm::ArrayRef<const Compilation *> OfUnits) const;

  /// Units that are linked together, and those whose counts that link gives.
  struct Link {
    std::vector<size_t> Units, Served;
  };
  std::vector<Link> Links;
  /// The files that no unit outside the project reads, less the frozen ones.
  std::set<std::string> Editable;
  const std::vector<size_t> Members;  ///< Each unit's number in Base.
  std::vector<Compilation> Untouched; ///< By unit.
  std::map<std::pair<size_t, std::string>, Compilation> Compiled;
  /// Why compiles and parses gave no answer.
  mutable std::set<std::string> Mishaps;
  mutable std::mutex MishapsLock;
  std::optional<ScratchDirectory> PtxShelf;
  std::deque<Assembler> Assemblers; ///< By unit.
};

} // namespace regtrim
