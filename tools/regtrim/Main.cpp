// Sets up the process, parses the command line, and runs the subcommand.
#include "Command.h"
#include "regtrim/Patch/Journal.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Child.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"

#include <CLI/CLI.hpp>
#include <chrono>
#include <fcntl.h>
#include <sstream>
#include <unistd.h>

using namespace llvm;
using namespace regtrim;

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
  std::vector<std::string> Paths = {".", Journal::stateDirectory()};
  for (const CLI::Option *Each : Parser.get_options())
    if (Each->get_positional())
      append_range(Paths, Each->results());
  printWarnings(recoverPatches(Paths).Messages);
}

static const Command *parsedAmong(ArrayRef<Command> Commands) {
  const Command *Found = find_if(
      Commands, [](const Command &Each) { return Each.Parser->parsed(); });
  return Found == Commands.end() ? nullptr : Found;
}

static ExitStatus askForCommand() {
  return fail(
      failure("name a command: report, explain, fix, tune, verify, check, "
              "merge, record, lsp or doctor (see --help)"));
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
      addReportCommand(Program), addFixCommand(Program),
      addTuneCommand(Program),   addVerifyCommand(Program),
      addCheckCommand(Program),  addMergeCommand(Program, Run),
      addRecordCommand(Program), addExplainCommand(Program),
      addLspCommand(Program),    addDoctorCommand(Program, Run),
      addManualCommand(Program)};
  for (const Command &Each : Commands)
    if (Each.Compiles)
      addCommonOptions(Each, Run);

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
  } catch (const CLI::ExtrasError &Mistake) {
    const Command *Chosen = parsedAmong(Commands);
    if (!Chosen && !StringRef(Words[1]).starts_with("-"))
      return askForCommand();
    const bool TakesFlags =
        Chosen && StringRef(Chosen->Parser->get_footer()).contains(FlagsFooter);
    return fail(failure("{0} (see --help){1}", Mistake.what(),
                        TakesFlags ? ". " + FlagsFooter.str() : ""));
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
  const Command *Chosen = parsedAmong(Commands);
  if (!Chosen)
    return askForCommand();
  recoverFromKilledRuns(*Chosen->Parser);
  // This makes the pool for the whole command, and gives it a deep stack.
  ExitStatus Status = ExitStatus::Failed;
  forEachInParallel(Run.Common.Jobs, 1,
                    [&](size_t) { Status = Chosen->Run(Run); });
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
  const std::set<int> Ignored = ignoredStopSignals();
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
