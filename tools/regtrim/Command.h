// What the command lines of all subcommands share.
#pragma once

#include "regtrim/Commands/Commands.h"

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Option;
} // namespace CLI

namespace regtrim {

constexpr llvm::StringRef FlagsFooter = "Flags for nvcc follow --.";

/// `record` passes on its program's, whatever that is.
enum class ExitStatus : int { Done = 0, Finding = 1, Failed = 2 };

/// What every subcommand is told.
struct Session {
  Options Common;
  std::vector<std::string> AfterDashes;
  std::string Format = "text";
  bool NoCache = false;
  bool Verbose = false;

  /// Erases the line of progress, before anything else is printed.
  void clearProgress() const;
  /// Prints \p Result to \p Out, and its messages to standard error.
  ExitStatus present(llvm::Expected<Report> Result,
                     llvm::raw_ostream &Out) const;
  /// Prints the messages of a report that has been shown.
  static ExitStatus conclude(const Report &Result);
};

ExitStatus fail(llvm::Error Problem);
void printWarnings(llvm::ArrayRef<std::string> Warnings);

/// A subcommand's options, and what it does once they are parsed.
struct Command {
  CLI::App *Parser;
  std::function<ExitStatus(const Session &)> Run;
  /// It takes the common options, and what follows `--` is for nvcc.
  bool Compiles = true;
  /// It takes --replay and its companions, or --shard.
  bool Replays = true, Shards = true;
  bool JudgesSpills = false; ///< It takes --max-spill.
};

constexpr const char *PathsHelp =
    "CUDA files or directories; by default, the whole compilation database";

/// Objects to an option's empty value, as an unset variable gives.
std::string needsValue(const std::string &Text);

/// --max-regs and --min-blocks, with the help of `check` and `lsp`.
std::array<CLI::Option *, 2> addBudgetOptions(CLI::App &Parser,
                                              std::optional<int> &MaxRegisters,
                                              std::optional<int> &MinBlocks);
/// --allow.
void addAllowOption(CLI::App &Parser, FixOptions &Fix, const char *Help);
/// --time-limit, which counts from the start of regtrim.
CLI::Option *addTimeLimitOption(CLI::App &Parser, Aim &Wanted,
                                const char *Help);
/// --passes, --min-cuda, --effort, --time-limit and --allow.
void addSearchOptions(CLI::App &Parser, FixOptions &Fix);
/// --min-share, --max-size and --cupti.
void addRecordingOptions(CLI::App &Parser, RecordOptions &Record);
/// --format and --verbose.
void addOutputOptions(CLI::App &Parser, Session &Run);
/// Those of every command that compiles. They may exclude the command's own,
/// and so come after them.
void addCommonOptions(const Command &To, Session &Run);

Command addReportCommand(CLI::App &Program);
Command addTuneCommand(CLI::App &Program);
Command addVerifyCommand(CLI::App &Program);
Command addCheckCommand(CLI::App &Program);
Command addDoctorCommand(CLI::App &Program, Session &Shared);
Command addExplainCommand(CLI::App &Program);
Command addFixCommand(CLI::App &Program);
Command addLspCommand(CLI::App &Program);
Command addManualCommand(CLI::App &Program);
Command addMergeCommand(CLI::App &Program, Session &Shared);
Command addRecordCommand(CLI::App &Program);

} // namespace regtrim
