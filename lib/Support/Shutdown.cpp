// A signal handler wakes a thread, which waits for work that must finish.
#include "regtrim/Support/Shutdown.h"

#include "regtrim/Support/Child.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace regtrim {
namespace {

struct ShutdownState {
  const pid_t Owner = getpid(); ///< A forked child must not clean up for it.
  std::mutex Lock;
  std::condition_variable Changed;
  unsigned BusyThreads = 0;
  bool Begun = false;
  std::vector<std::function<void()>> Actions;
  sem_t Signalled;
  std::atomic<int> Signal = 0;
};

thread_local unsigned Depth = 0;
thread_local bool IsShuttingDown = false;

void shutDown();

/// Never destroyed, as threads may use it while the process exits.
ShutdownState &shutdownState() {
  static ShutdownState *const State = [] {
    std::atexit(shutDown);
    return new ShutdownState;
  }();
  return *State;
}

void shutDown() {
  ShutdownState &State = shutdownState();
  if (State.Owner != getpid() || std::exchange(IsShuttingDown, true))
    return;
  std::unique_lock Guard(State.Lock);
  if (Depth++)
    --State.BusyThreads;
  State.Changed.notify_all();
  // Whoever came first ends the process.
  State.Changed.wait(Guard, [&] { return !State.Begun; });
  State.Begun = true;
  State.Changed.wait(Guard, [&] { return !State.BusyThreads; });
  Guard.unlock();
  for (const std::function<void()> &Action : reverse(State.Actions))
    Action();
}

void dieOf(int Signal) {
  std::signal(Signal, SIG_DFL);
  raise(Signal);
}

void noteSignal(int Signal) {
  ShutdownState &State = shutdownState();
  if (State.Owner != getpid())
    return dieOf(Signal);
  State.Signal = Signal;
  sem_post(&State.Signalled);
}

} // namespace

void shutDownOnSignals() {
  ShutdownState &State = shutdownState();
  sem_init(&State.Signalled, 0, 0);
  std::thread([&State] {
    sys::RetryAfterSignal(-1, sem_wait, &State.Signalled);
    shutDown();
    sys::RunInterruptHandlers();
    dieOf(State.Signal);
    // The first process of a container survives its own signals.
    _exit(128 + State.Signal);
  }).detach();

  struct sigaction Action = {};
  Action.sa_flags = SA_RESTART;
  Action.sa_handler = noteSignal;
  for (const int Signal : handledStopSignals())
    sigaction(Signal, &Action, nullptr);
  // This comes from a write of the thread that gets it, which must not go on.
  Action.sa_handler = [](int Signal) {
    shutDown();
    dieOf(Signal);
  };
  if (std::signal(SIGPIPE, SIG_IGN) != SIG_IGN)
    sigaction(SIGPIPE, &Action, nullptr);
  // A limit on file size then fails the write, as a full disk does. Children
  // would inherit SIG_IGN.
  Action.sa_handler = [](int) {};
  sigaction(SIGXFSZ, &Action, nullptr);
}

void atShutdown(std::function<void()> Action) {
  const Uninterrupted Step;
  const std::scoped_lock Guard(shutdownState().Lock);
  shutdownState().Actions.push_back(std::move(Action));
}

Uninterrupted::Uninterrupted() {
  ShutdownState &State = shutdownState();
  if (Depth++ || State.Owner != getpid())
    return;
  std::unique_lock Guard(State.Lock);
  State.Changed.wait(Guard, [&] { return !State.Begun; });
  ++State.BusyThreads;
}

Uninterrupted::~Uninterrupted() {
  ShutdownState &State = shutdownState();
  if (--Depth || State.Owner != getpid())
    return;
  const std::scoped_lock Guard(State.Lock);
  --State.BusyThreads;
  State.Changed.notify_all();
}

} // namespace regtrim
