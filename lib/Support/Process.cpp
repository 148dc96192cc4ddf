// Runs all tools in one process group, which is killed when regtrim ends.
#include "regtrim/Support/Process.h"

#include "regtrim/Support/Child.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <fstream>
#include <future>
#include <linux/memfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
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
  int Pipe[2];
  if (pipe2(Pipe, O_CLOEXEC))
    return 0;
  const int Nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  auto Leader = expectedToStdOptional(Child::start(
      {"/bin/sh", "-c", "read -r _; kill -s KILL 0"}, {.Input = Pipe[0],
                                                       .Output = Nowhere,
                                                       .Messages = Nowhere,
                                                       .OwnGroup = true}));
  close(Nowhere);
  close(Pipe[0]);
  if (!Leader)
    return 0;
  const pid_t Group = Leader->release();
  atShutdown([Group] { killAndAwait(Group); });
  return Group;
}

namespace {

/// Takes what a tool prints. It is in memory, so a full disk cannot cut it
/// short.
class CapturedStream {
public:
  // glibc has memfd_create only from 2.27.
  CapturedStream()
      : File(static_cast<int>(syscall(SYS_memfd_create, "tool", MFD_CLOEXEC))) {
  }
  CapturedStream(const CapturedStream &) = delete;
  ~CapturedStream() { close(File); }

  Error readInto(std::string &Text) const {
    SmallString<0> Bytes;
    lseek(File, 0, SEEK_SET);
    Error Failed = sys::fs::readNativeFileToEOF(File, Bytes);
    Text = Bytes.str();
    return Failed;
  }

  const int File;
};

} // namespace

static Expected<pid_t> startTool(ArrayRef<std::string> Command,
                                 Child::Setup How) {
  const Uninterrupted Step;
  static const pid_t Group = startToolGroup();
  How.Group = Group;
  How.Input = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const scope_exit Close([&] { close(How.Input); });
  if (How.Input < 0 || How.Output < 0 || How.Messages < 0)
    return failure("cannot run '{0}': {1}", Command.front(), sys::StrError());
  auto Tool = Child::start(Command, How);
  if (!Tool)
    return Tool.takeError();
  return Tool->release();
}

bool isOutOfSpace(StringRef Message) {
  // The last is how nvcc reports SIGXFSZ.
  const StringRef Phrases[] = {"No space left on device", "Disk quota exceeded",
                               "File too large", "File size limit exceeded",
                               "died due to signal 25"};
  return any_of(Phrases,
                [&](StringRef Each) { return Message.contains(Each); });
}

/// Why a tool that failed must have done so for lack of space, or empty. Not
/// every tool says so.
static std::string whyOutOfSpace(StringRef Messages, StringRef Temporary) {
  for (const StringRef Line : split(Messages, '\n'))
    if (isOutOfSpace(Line))
      return Line.trim().str();
  constexpr uint64_t LeastBytes = 4 << 20;
  const auto Space = sys::fs::disk_space(Temporary);
  return Space && Space->capacity && Space->available < LeastBytes
             ? "No space left on device"
             : "";
}

/// The tools share a process group, so one is killed by way of its children.
static void killTree(pid_t Root) {
  // Stopped, it can neither start another nor let go of one.
  kill(Root, SIGSTOP);
  std::ifstream Children(formatv("/proc/{0}/task/{0}/children", Root).str());
  for (pid_t Each = 0; Children >> Each;)
    killTree(Each);
  kill(Root, SIGKILL);
}

/// Leaves \p Tool to be waited for, so that its number is not used again.
static bool endsWithin(pid_t Tool, double Seconds) {
  const std::future<void> Ended = std::async(std::launch::async, [Tool] {
    siginfo_t Status;
    sys::RetryAfterSignal(-1, waitid, P_PID, Tool, &Status, WEXITED | WNOWAIT);
  });
  if (Ended.wait_for(std::chrono::duration<double>(Seconds)) ==
      std::future_status::ready)
    return true;
  killTree(Tool);
  return false;
}

Expected<ProcessResult>
runProcess(ArrayRef<std::string> Command, StringRef Directory,
           double MostSeconds, std::map<std::string, std::string> Environment) {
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
  const auto Start = std::chrono::steady_clock::now();
  const std::string Temporary = Environment["TMPDIR"] = Scratch->path(".");
  const CapturedStream Output, Messages;
  auto Tool = startTool(Words, {.Environment = std::move(Environment),
                                .Output = Output.File,
                                .Messages = Messages.File});
  if (!Tool)
    return Tool.takeError();
  const bool Hung = MostSeconds && !endsWithin(*Tool, MostSeconds);
  int Status = 0;
  const bool Ended = sys::RetryAfterSignal(-1, waitpid, *Tool, &Status, 0) > 0;

  // A tool that a shutdown killed is no failure to report.
  const Uninterrupted Step;
  if (Hung)
    return failure("'{0}' did not finish in {1:F0} s", Command.front(),
                   MostSeconds);
  if (!Ended || WIFSIGNALED(Status))
    return failure("cannot run '{0}': {1}", Command.front(),
                   Ended ? strsignal(WTERMSIG(Status)) : "its status was lost");
  ProcessResult Result;
  Result.Succeeded = !WEXITSTATUS(Status);
  Result.Seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count();
  if (Error Failed = Output.readInto(Result.Output))
    return Failed;
  if (Error Failed = Messages.readInto(Result.Messages))
    return Failed;
  // How a shell or the loader says that it could not start a program.
  if (WEXITSTATUS(Status) == 126 || WEXITSTATUS(Status) == 127)
    return failure("cannot run '{0}': {1}", Command.front(),
                   StringRef(Result.Messages).trim());
  if (!Result.Succeeded)
    if (const std::string Why = whyOutOfSpace(Result.Messages, Temporary);
        !Why.empty())
      return failure("'{0}' has no room for its temporary files: {1}",
                     Command.front(), Why);
  return Result;
}

} // namespace regtrim
