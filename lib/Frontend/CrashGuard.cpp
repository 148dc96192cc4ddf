// Runs a function on a thread of its own, and catches its signals.
#include "CrashGuard.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <future>
#include <unistd.h>
#include <vector>

using namespace llvm;

namespace regtrim {

static void installHandlers() {
  CrashRecoveryContext::Enable();
  // LLVM's handler would run on the stack that has just overflowed.
  struct sigaction Handler = {};
  sigaction(SIGSEGV, nullptr, &Handler);
  Handler.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &Handler, nullptr);
}

static void runGuarded(function_ref<void()> Action,
                       std::promise<bool> Completed) {
  std::vector<char> Spare(256U << 10);
  const stack_t Own = {Spare.data(), 0, Spare.size()};
  stack_t Former = {};
  sigaltstack(&Own, &Former);
  std::exception_ptr Thrown;
  CrashRecoveryContext Recovery;
  if (!Recovery.RunSafely([&] {
        try {
          Action();
        } catch (...) {
          Thrown = std::current_exception();
        }
      })) {
    Completed.set_value(false);
    // Global lists may still point into this stack, so it is never given up.
    for (;;)
      pause();
  }
  sigaltstack(&Former, nullptr);
  if (Thrown)
    Completed.set_exception(Thrown);
  else
    Completed.set_value(true);
}

bool runsWithoutCrash(function_ref<void()> Action) {
  static std::once_flag Installed;
  std::call_once(Installed, installHandlers);
  std::promise<bool> Completed;
  std::future<bool> Outcome = Completed.get_future();
  const std::optional<unsigned> StackBytes = 256U << 20;
  llvm::thread(StackBytes, [Action, Promise = std::move(Completed)]() mutable {
    runGuarded(Action, std::move(Promise));
  }).detach();
  return Outcome.get();
}

} // namespace regtrim
