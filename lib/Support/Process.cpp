#include "regtrim/Support/Process.h"

#include "regtrim/Support/Child.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {

static void killAndAwait(pid_t Group) {
  // Orphans then become regtrim's children, which it can wait for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  kill(-Group, SIGKILL);
  while (sys::RetryAfterSignal(-1, waitpid, -Group, nullptr, 0) > 0)
    ;
}

/// Starts the process group of the tools and all that they start, or returns 0.
/// Its leader kills it when a pipe from regtrim closes, as after `kill -9`.
static pid_t startToolGroup() {
  int Lifeline[2];
  if (pipe2(Lifeline, O_CLOEXEC))
    return 0;
  const int Nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  auto Leader = expectedToStdOptional(
      Child::start({"/bin/sh", "-c", "read -r _; kill -s KILL 0"},
                   {{}, Lifeline[0], Nowhere, Nowhere, /*OwnGroup=*/true}));
  close(Nowhere);
  close(Lifeline[0]);
  if (!Leader)
    return 0;
  const pid_t Group = Leader->release();
  atShutdown([Group] { killAndAwait(Group); });
  return Group;
}

static Expected<pid_t> startTool(ArrayRef<std::string> Command,
                                 const ScratchDirectory &Scratch) {
  const Uninterrupted Step;
  static const pid_t Group = startToolGroup();
  constexpr int Fresh = O_WRONLY | O_CREAT | O_CLOEXEC;
  const Child::Setup How = {
      .Environment = {{"TMPDIR", Scratch.path("tmp")}},
      .Input = open("/dev/null", O_RDONLY | O_CLOEXEC),
      .Output = open(Scratch.path("out").c_str(), Fresh, 0600),
      .Messages = open(Scratch.path("err").c_str(), Fresh, 0600),
      .Group = Group};
  const scope_exit Close([&] {
    for (const int Stream : {How.Input, How.Output, How.Messages})
      close(Stream);
  });
  if (How.Input < 0 || How.Output < 0 || How.Messages < 0 ||
      sys::fs::create_directory(Scratch.path("tmp")))
    return failure("cannot run '{0}': {1}", Command.front(), sys::StrError());
  auto Tool = Child::start(Command, How);
  if (!Tool)
    return Tool.takeError();
  return Tool->release();
}

Expected<ProcessResult> runProcess(ArrayRef<std::string> Command,
                                   StringRef Directory) {
  std::vector<std::string> Words = Command;
  if (!Directory.empty()) {
    if (!sys::fs::is_directory(Directory))
      return failure("cannot run '{0}' in '{1}': there is no such directory",
                     Command.front(), Directory);
    // posix_spawn can change directory only from glibc 2.29.
    Words.insert(Words.begin(),
                 {"/bin/sh", "-c", R"(cd -P "$1" && shift && exec "$@")", "sh",
                  absolutePath(Directory)});
  }
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  auto Tool = startTool(Words, *Scratch);
  if (!Tool)
    return Tool.takeError();
  int Status = 0;
  const bool Ended = sys::RetryAfterSignal(-1, waitpid, *Tool, &Status, 0) > 0;

  // A tool that a shutdown killed is no failure to report.
  const Uninterrupted Step;
  if (!Ended || WIFSIGNALED(Status))
    return failure("cannot run '{0}': {1}", Command.front(),
                   Ended ? strsignal(WTERMSIG(Status)) : "its status was lost");
  ProcessResult Result;
  Result.Succeeded = !WEXITSTATUS(Status);
  if (Error Failed = readFile(Scratch->path("out")).moveInto(Result.Output))
    return Failed;
  if (Error Failed = readFile(Scratch->path("err")).moveInto(Result.Messages))
    return Failed;
  // How a shell or the loader says that it could not start a program.
  if (WEXITSTATUS(Status) == 126 || WEXITSTATUS(Status) == 127)
    return failure("cannot run '{0}': {1}", Command.front(),
                   StringRef(Result.Messages).trim());
  return Result;
}

} // namespace regtrim
