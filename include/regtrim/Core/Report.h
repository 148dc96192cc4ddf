// The results of the commands, as plain values that every output renders.
#pragma once

#include "regtrim/Core/Comparison.h"
#include "regtrim/Core/KernelIdentity.h"
#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/Core/ResultsCheck.h"
#include "regtrim/Core/RunResult.h"
#include "llvm/ADT/ArrayRef.h"

namespace regtrim {

/// One edit of a patch, with the kernel's figures without and with it.
struct EditEffect {
  Step Id;
  std::string Summary;
  std::optional<Figures> Without; ///< Absent if the rest needs this edit.
  Figures With;
};

/// The best that an annotation alone makes of the untouched source.
struct CompilerOnly {
  std::string Annotation; ///< Empty if none improves on the source as written.
  Figures Result;
};

/// A patch that the search chose, and the check of results ruled out.
struct RejectedPatch {
  std::string Summary;
  Figures Result;
  ResultsCheck Results;
};

/// A build that the search compiled and did not take.
struct Alternative {
  std::string Summary;
  Figures Result;
  std::string Advice; ///< The option that would take it, as a clause.
};

/// What `fix` could have done instead.
struct Alternatives {
  /// For a kernel that was left alone, what came nearest to being its patch.
  std::optional<Alternative> Nearest;
  /// Where a budget is missed, the fewest registers with no new spills.
  std::optional<Alternative> SpillFree;
  /// The cap that gets as far as a rewrite does, but spills.
  std::optional<Alternative> CapAlone;
};

/// What replaying a kernel's recorded launches has shown.
struct ReplayReport {
  /// Why it was not replayed. If set, only Share has a meaning.
  std::string Obstacle;
  double Share = 0; ///< Of the recorded GPU time.
  size_t Launches = 0;
  /// The part of the kernel's time that is in the shapes of those launches.
  double Coverage = 1;
  /// Whether that part prints as less than 100%.
  bool coversOnlyPart() const { return Coverage < 0.995; }
  bool MayPrint = false; ///< What it prints is not compared.
  RunResult Repeated;    ///< The original against itself.
  /// The original leaves what it left in the recorded program, if that is
  /// known.
  std::optional<bool> MatchesRecording;
  bool Writes = true; ///< Some launch changes memory.
  /// Why `tune` expects no gain from other register counts, if it does not.
  std::string WhyNotSearched;
  /// Each is absent if it is the source as written.
  std::optional<RunResult> CompilerOnly, After;
  /// A build that would have won on time, but for its output.
  std::optional<RunResult> Rejected;
  std::string RejectedSummary;
  /// Every distinct build that a search ran, most of them only briefly.
  std::vector<std::pair<Figures, RunResult>> Tried;

  double microsecondsAsWritten() const;

  /// It leaves the same bits in every replay, but not those that it left in the
  /// program.
  bool contradictsRecording() const {
    return MatchesRecording == false && !Repeated.Output.Worst;
  }
};

/// One kernel instantiation on one architecture.
struct KernelReport {
  std::string Name;      ///< Qualified, with template arguments.
  std::string Signature; ///< The name and the parameter types.
  std::string Symbol;
  KernelIdentity Identity;
  /// Its own line, or that of the lambda or function object that it runs.
  Location Where;
  std::optional<Location> DefinedAt; ///< Its own line in that case.
  std::string Object; ///< What its compile command writes, if that is known.
  std::string Arch;
  BlockSize Block;
  std::optional<BlockSize> BlockBefore; ///< Of the old version in `verify`.
  /// `report` has only Before. In `verify`, either is absent for a kernel that
  /// is in one version only.
  std::optional<Figures> Before, After;
  std::optional<CompilerOnly> CapOnly;
  std::vector<EditEffect> Edits;
  std::optional<bool> BudgetMet;
  std::string Note;   ///< Why `fix` left the kernel alone.
  std::string Advice; ///< What would get further with it then, as a clause.
  Alternatives NotTaken;
  /// Why it spills, if its launches show that, as a clause.
  std::string SpillCause;
  /// Why its launches may not gain from the occupancy that an edit adds.
  std::string SmallGrid;
  int MaxSpill = 0; ///< The bytes of spill stores that the user accepts.
  std::optional<ReplayReport> Replay;
  /// In `fix` and `verify`, for a kernel that is in both versions.
  std::optional<ResultsCheck> Results;
  std::optional<RejectedPatch> Rejected;

  Verdict verdict() const;

  /// Finds the kernel again in another report on the same text.
  using Key = std::tuple<Location, std::string, std::string, std::string>;
  Key key() const { return {Where, Signature, Arch, Object}; }
};

struct FileChange {
  std::string File, Before, After;
};

/// What running the user's own command on the finalists of a fix has shown.
struct RunReport {
  struct Finalist {
    std::string Summary;
    RunResult Ran;
  };
  std::string Command;
  bool TimesKernels = false; ///< And not the whole command.
  size_t LinesCompared = 0;
  std::vector<Finalist> Finalists;
  std::optional<size_t> Chosen;
};

/// What the patch of `tune` means for the recorded program.
struct ProgramTimes {
  struct Kernel {
    std::string Name;
    double Share = 0;
    /// Of all its launches: as recorded, and scaled by the replay's speed-up.
    double Microseconds = 0, PredictedMicroseconds = 0;
    std::string Note; ///< The passes in its patch, or why it has none.
  };
  std::vector<Kernel> Kernels; ///< Without the minor ones.
  double Microseconds = 0, PredictedMicroseconds = 0; ///< Of all kernels.
};

/// One of several runs that share a job.
struct Shard {
  static constexpr unsigned Most = 100'000;
  unsigned Index = 0; ///< From 0.
  unsigned Count = 1;
};

struct ShardResult {
  Shard Which;
  std::string Job;  ///< The same in all the shards of a job.
  std::string Data; ///< The report, for `merge`.
};

/// What every front end renders.
struct Report {
  enum class Command : char { Report, Verify, Fix };
  Command Kind = Command::Report;
  std::string Compiler;   ///< Its name and version.
  std::string ArchSource; ///< Where the architectures came from.
  std::string Database;   ///< The compile_commands.json in use, or empty.
  std::vector<KernelReport> Kernels;
  std::vector<FileChange> Changes;
  std::string OutputFile; ///< It gets the patched text, in place of the source.
  std::vector<Refusal> Refusals;
  /// The passes that have edits to try, but whose class was not allowed.
  std::map<Safety, std::vector<std::string>> Withheld;
  std::vector<std::string> Warnings;
  std::vector<std::string> Errors; ///< Of files that could not be measured.
  /// What `fix` could not work on. Unlike Errors, these leave the patch valid.
  std::vector<std::string> Skipped;
  /// The patch may make the compiler fuse multiplies and adds differently.
  bool MayContract = false;
  size_t CandidatesJudged = 0;
  std::set<Safety> Classes; ///< Of the edits in the patch.
  std::string ReplayDevice; ///< Empty without a replay.
  std::optional<RunReport> Runs;
  std::optional<ProgramTimes> Program;
  std::optional<ShardResult> Part;

  /// A regression in `verify`, a budget that `fix` did not meet, or a launch
  /// that cannot start after either.
  bool hasFinding() const;
  /// Leaves out those that it has.
  void addWarnings(llvm::ArrayRef<std::string> More);
};

/// What `record` saw.
struct RecordReport {
  struct Kernel {
    std::string Name, Symbol;
    double Share = 0, Microseconds = 0;
    uint64_t Launches = 0;
    unsigned LargestBlock = 0;
    int Registers = 0;
    size_t Kept = 0;
    std::string Obstacle; ///< Why no launch was kept.
  };
  std::string Directory, Device;
  uint64_t StoredBytes = 0;
  int ExitStatus = 0; ///< The program's.
  std::vector<Kernel> Kernels;
  std::vector<std::string> Warnings;
  bool WasInterrupted = false; ///< By a signal, which the program may survive.
};

/// What `doctor` found of one thing that regtrim uses.
struct ToolStatus {
  std::string Name;
  /// The features that need it. Empty if all do.
  std::string NeededFor;
  std::string Remedy; ///< How to get it.
  bool Works = false;
  std::string Detail = {}; ///< What was found, or what is wrong.
};

} // namespace regtrim
