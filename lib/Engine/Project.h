#pragma once

#include "regtrim/Engine/Engine.h"
#include "regtrim/Frontend/Indexer.h"
#include "regtrim/Toolchain/Assembler.h"

#include <deque>
#include <mutex>

namespace regtrim {

/// The given files, compiled and indexed as they are on disk.
class Project {
public:
  /// Files that fail are left out, and listed in Errors.
  static llvm::Expected<std::unique_ptr<Project>>
  load(llvm::ArrayRef<std::string> Paths, const Options &Common,
       llvm::ArrayRef<std::string> ExtraFlags = {});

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

  /// The heading and the warnings of a report, with no kernels.
  Report newReport(Report::Command Kind) const;
  /// The instance as it is on disk.
  KernelReport describe(size_t Number) const;
  /// The instances to report, in source order, each header's once.
  std::vector<size_t> selectedInstances() const;
  /// Fails unless there is a kernel to work on and, if \p Strict, no error.
  llvm::Error check(bool Strict) const;

  void announce(const llvm::Twine &Activity);

  const Options &Common;
  Nvcc Compiler;
  Parser Clang;
  ArchitectureChoice Architectures;
  Cache Results;
  std::vector<Unit> Units;
  Sources Texts; ///< Of the user's files.
  ProjectIndex Index;
  std::vector<Instance> Instances;
  Outcome Baseline;
  std::vector<std::string> Errors;
  /// With a replay: where cubins are kept, and the GPU that runs them.
  std::optional<ScratchDirectory> Shelf;
  std::string ReplayDevice;

  /// What the engine knows of each instance beyond what a search needs.
  struct Detail {
    size_t UnitNumber = 0;
    std::string Symbol;
    KernelName Name;
    BlockSize Block;
    int DynamicShared = 0;
    KernelRoots Roots;
  };
  std::vector<Detail> Details;

private:
  Project(const Options &Common, Nvcc Compiler,
          ArchitectureChoice Architectures);
  void scan(llvm::ArrayRef<std::string> Files,
            llvm::ArrayRef<std::string> ExtraFlags);
  llvm::Error index();
  llvm::Error listInstances(llvm::ArrayRef<UnitSummary> Summaries);
  const ScratchDirectory *shelf() const { return Shelf ? &*Shelf : nullptr; }
  void gatherBaseline();
  /// That the compiler cannot be run counts as a failed compile.
  Compilation compile(const Unit &Source, const Sources &Edited) const;
  Outcome gather(llvm::ArrayRef<const Compilation *> OfUnits) const;

  std::vector<Compilation> Untouched; ///< By unit.
  std::map<std::pair<size_t, std::string>, Compilation> Compiled;
  std::optional<ScratchDirectory> PtxShelf;
  std::deque<Assembler> Assemblers; ///< By unit.
  std::vector<std::string> ParseWarnings;
  std::mutex ProgressLock;
};

} // namespace regtrim
