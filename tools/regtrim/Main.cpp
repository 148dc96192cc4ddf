#include "Command.h"
#include "regtrim/Patch/Recovery.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Child.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/WithColor.h"

#include <CLI/CLI.hpp>
#include <chrono>
#include <fcntl.h>
#include <sstream>
#include <unistd.h>

using namespace llvm;
using namespace regtrim;

static void addReplayOptions(CLI::App &Parser, ReplayOptions &Replay) {
  const auto Amount = CLI::Validator(
      [](const std::string &Text) -> std::string {
        double Value = 0;
        return to_float(Text, Value) && std::isfinite(Value) && Value >= 0
                   ? ""
                   : "'" + Text + "' is not a number of 0 or more";
      },
      "");
  CLI::Option *Directory =
      Parser
          .add_option("--replay", Replay.Directory,
                      "Judge time and output on this recording")
          ->check([](const std::string &Text) {
            return Text.empty() ? "needs a directory" : "";
          });
  Parser
      .add_option("--tolerance", Replay.Allowed.Relative,
                  "The relative error allowed in floating-point output")
      ->check(Amount)
      ->needs(Directory);
  Parser
      .add_option("--absolute-tolerance", Replay.Allowed.Absolute,
                  "The absolute error allowed on top of that")
      ->check(Amount)
      ->needs(Directory);
  Parser
      .add_option("--timeout", Replay.MostSeconds,
                  "Seconds after which a run counts as hung")
      ->check(Amount);
  Parser
      .add_flag("--sweep", Replay.Sweeps,
                "Time the source under every register cap, flags included")
      ->needs(Directory);
  if (CLI::Option *Command = Parser.get_option_no_throw("--run"))
    Command->excludes(Directory);
}

void regtrim::addOutputOptions(CLI::App &Parser, Session &Run) {
  // The gates have more formats.
  if (!Parser.get_option_no_throw("--format"))
    Parser.add_option("--format", Run.Format, "How to print the result")
        ->check(CLI::IsMember({"text", "json", "html"}));
  Parser.add_flag("-v,--verbose", Run.Verbose, "Say what was refused, and why");
}

static void addCommonOptions(CLI::App &Parser, Session &Run) {
  Options &Common = Run.Common;
  Parser
      .add_option("--arch", Common.Architectures, "Such as sm_90; repeatable")
      ->delimiter(',')
      ->allow_extra_args(false);
  Parser
      .add_option("--kernel", Common.KernelPatterns,
                  "Only kernels whose name matches this glob; repeatable")
      ->allow_extra_args(false);
  Parser
      .add_option("--block-size", Common.BlockSize,
                  "Threads in a block, at most")
      ->check(CLI::Range(1, 1024));
  Parser.add_option("-j,--jobs", Common.Jobs, "Compiles to run at once")
      ->check(CLI::Range(1, 4096));
  Parser
      .add_option("--compile-timeout", Common.MostCompileSeconds,
                  "Seconds after which a compile counts as hung")
      ->check(CLI::Range(1, 10'000'000));
  addOutputOptions(Parser, Run);
  Parser.add_option("--nvcc", Common.NvccPath, "The compiler, if not on PATH");
  Parser.add_flag("--no-cache", Run.NoCache,
                  "Neither read nor write the cache");

  addReplayOptions(Parser, Common.Replay);
  addProjectOptions(Parser, Common);
  Parser.footer("Flags for nvcc follow --.");
}

/// One line that is written over; an empty activity clears it.
static std::function<void(StringRef)> progressLine() {
  return [Start = std::chrono::steady_clock::now()](StringRef Activity) {
    const auto Elapsed = std::chrono::duration_cast<std::chrono::seconds>(
        std::chrono::steady_clock::now() - Start);
    const std::string Line = formatv("[{0} s] {1}", Elapsed.count(), Activity);
    const unsigned Width = std::max(sys::Process::StandardErrColumns(), 80U);
    errs() << "\r\033[K" << (Activity.empty() ? "" : Line.substr(0, Width - 1));
  };
}

static std::string installation(const char *Invoked) {
  const std::string Program = sys::fs::getMainExecutable(
      Invoked, reinterpret_cast<void *>(&installation));
  return sys::path::parent_path(sys::path::parent_path(Program)).str();
}

/// Comes before any file is read, whatever the command.
static void recoverFromKilledRuns(const CLI::App &Parser) {
  std::vector<std::string> Paths = {"."};
  for (const CLI::Option *Each : Parser.get_options())
    if (Each->get_positional())
      append_range(Paths, Each->results());
  for (const std::string &Message : recoverPatches(Paths).Messages)
    WithColor::warning(errs(), "regtrim") << Message << '\n';
}

static ExitStatus run(int Count, char **Words) {
  Session Run;
  Run.Common.Jobs = hardware_concurrency().compute_thread_count();
  CLI::App Program(
      "Rewrites CUDA source to use fewer registers, and recompiles "
      "it to prove the change.",
      "regtrim");
  Program.set_version_flag("--version", "regtrim " REGTRIM_VERSION);
  Program.require_subcommand(0, 1);
  const Command Commands[] = {
      addReportCommand(Program),      addFixCommand(Program),
      addVerifyCommand(Program),      addCheckCommand(Program),
      addMergeCommand(Program, Run),  addRecordCommand(Program),
      addExplainCommand(Program),     addLspCommand(Program),
      addDoctorCommand(Program, Run), addManualCommand(Program)};
  for (const Command &Each : Commands)
    if (Each.Compiles)
      addCommonOptions(*Each.Parser, Run);

  char **const End = Words + Count;
  char **const Dashes = std::find(Words, End, StringRef("--"));
  Run.AfterDashes.assign(Dashes == End ? End : Dashes + 1, End);
  try {
    Program.parse(static_cast<int>(Dashes - Words), Words);
  } catch (const CLI::Success &Help) {
    std::ostringstream Text;
    Program.exit(Help, Text);
    outs() << Text.str();
    return ExitStatus::Done;
  } catch (const CLI::ParseError &Mistake) {
    return fail(failure("{0} (see --help)", Mistake.what()));
  }

  Run.Common.NvccArguments = Run.AfterDashes;
  Run.Common.ResourceDirectory = installation(Words[0]) + "/share/regtrim";
  Run.Common.HelperDirectory = installation(Words[0]) + "/lib/regtrim";
  if (!Run.NoCache) {
    Run.Common.CacheDirectory = Cache::defaultDirectory();
    Run.Common.PrecompiledDirectory =
        sys::Process::GetEnv("REGTRIM_PRECOMPILED_DIR").value_or("");
  }
  if (sys::Process::StandardErrIsDisplayed())
    Run.Common.Progress = progressLine();
  const Command *Chosen = find_if(
      Commands, [](const Command &Each) { return Each.Parser->parsed(); });
  if (Chosen == std::end(Commands))
    return fail(failure("name a command: report, explain, fix, verify, check, "
                        "merge, record, lsp or doctor (see --help)"));
  recoverFromKilledRuns(*Chosen->Parser);
  // The main thread's stack is too shallow for generated code.
  ExitStatus Status = ExitStatus::Failed;
  forEachInParallel(1, 1, [&](size_t) { Status = Chosen->Run(Run); });
  return Status;
}

/// A verdict that nobody could read is none. Left alone, the streams would end
/// the process with status 1.
static ExitStatus checkStreams(ExitStatus Status) {
  outs().flush();
  if (outs().has_error())
    Status = fail(failure("cannot write to the standard output: {0}",
                          outs().error().message()));
  if (errs().has_error())
    Status = ExitStatus::Failed;
  outs().clear_error();
  errs().clear_error();
  return Status;
}

int main(int Count, char **Words) {
  // The next file to be opened would take the place of a closed stream.
  if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
    return static_cast<int>(
        checkStreams(fail(failure("the standard output is closed"))));
  if (sys::Process::FixupStandardFileDescriptors())
    return static_cast<int>(ExitStatus::Failed);
  const std::set<int> Ignored = ignoredRequests();
  const InitLLVM Runtime(Count, Words);
  // LLVM has put handlers in their place, which would undo nohup.
  for (const int Number : Ignored)
    std::signal(Number, SIG_IGN);
  // Ignored by a parent, it would lose every compiler's exit status.
  std::signal(SIGCHLD, SIG_DFL);
  shutDownOnSignals();
  setBugReportMsg("regtrim crashed. Please report this, with the input.\n");
  ExitStatus Status = ExitStatus::Failed;
  try {
    Status = run(Count, Words);
  } catch (const std::exception &Problem) {
    errs() << "regtrim: error: " << Problem.what() << '\n';
  }
  return static_cast<int>(checkStreams(Status));
}
