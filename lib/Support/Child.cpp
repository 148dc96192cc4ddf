// Starts processes with posix_spawn.
#include "regtrim/Support/Child.h"

#include "regtrim/Support/Error.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/Errno.h"

#include <atomic>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace regtrim {

static std::vector<char *> terminated(ArrayRef<std::string> Words) {
  std::vector<char *> Pointers(Words.size() + 1);
  transform(Words, Pointers.begin(), [](const std::string &Word) {
    return const_cast<char *>(Word.c_str());
  });
  return Pointers;
}

Expected<Child> Child::start(ArrayRef<std::string> Command, const Setup &How) {
  assert(!Command.empty() && "a command starts with its program");
  std::vector<std::string> Environment;
  for (char **Entry = environ; *Entry; ++Entry)
    if (!How.Environment.contains(StringRef(*Entry).split('=').first.str()))
      Environment.emplace_back(*Entry);
  for (const auto &[Name, Value] : How.Environment)
    Environment.push_back((Twine(Name) + "=" + Value).str());

  posix_spawn_file_actions_t Actions;
  posix_spawnattr_t Attributes;
  posix_spawn_file_actions_init(&Actions);
  posix_spawnattr_init(&Attributes);
  const int Streams[] = {How.Input, How.Output, How.Messages};
  for (const auto [Target, Source] : enumerate(Streams))
    if (Source >= 0)
      posix_spawn_file_actions_adddup2(&Actions, Source,
                                       static_cast<int>(Target));
  if (How.OwnGroup || How.Group) {
    posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawnattr_setpgroup(&Attributes, How.Group);
  }
  pid_t Id = 0;
  const int Code =
      posix_spawnp(&Id, Command.front().c_str(), &Actions, &Attributes,
                   terminated(Command).data(), terminated(Environment).data());
  posix_spawn_file_actions_destroy(&Actions);
  posix_spawnattr_destroy(&Attributes);
  if (Code)
    return failure("cannot run '{0}': {1}", Command.front(),
                   sys::StrError(Code));
  return Child(Id, How.OwnGroup);
}

Child::Child(Child &&Other) noexcept
    : Id(std::exchange(Other.Id, 0)), OwnGroup(Other.OwnGroup),
      Status(Other.Status) {}

Child::~Child() {
  if (!Id || Status)
    return;
  signal(SIGKILL);
  sys::RetryAfterSignal(-1, waitpid, Id, nullptr, 0);
}

std::optional<int> Child::poll() {
  if (int Raw = 0; !Status && waitpid(Id, &Raw, WNOHANG) == Id)
    Status = WIFEXITED(Raw) ? WEXITSTATUS(Raw) : 128 + WTERMSIG(Raw);
  if (!Status)
    usleep(1000);
  return Status;
}

void Child::signal(int Number) const { kill(OwnGroup ? -Id : Id, Number); }

static constexpr int StopSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

std::set<int> ignoredStopSignals() {
  std::set<int> Ignored;
  for (const int Number : StopSignals)
    if (struct sigaction Present = {};
        !sigaction(Number, nullptr, &Present) && Present.sa_handler == SIG_IGN)
      Ignored.insert(Number);
  return Ignored;
}

std::set<int> handledStopSignals() {
  return set_difference(
      std::set<int>(std::begin(StopSignals), std::end(StopSignals)),
      ignoredStopSignals());
}

// A signal handler can reach nothing else.
static std::atomic<int> LatestSignal;

Interruptions::Interruptions() {
  struct sigaction Note = {};
  Note.sa_handler = [](int Number) { LatestSignal = Number; };
  Note.sa_flags = SA_RESTART;
  for (const int Number : handledStopSignals())
    sigaction(Number, &Note, &Former[Number]);
}

Interruptions::~Interruptions() {
  for (const auto &[Number, Action] : Former)
    sigaction(Number, &Action, nullptr);
}

int Interruptions::take() { return LatestSignal.exchange(0); }

} // namespace regtrim
