#include "Fiber.h"

#include "Report.h"

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>

using namespace cpu_runner;

static constexpr size_t GuardBytes = size_t{1} << 16;

/// makecontext cannot pass a pointer to the function that it starts.
static Fiber *LastResumed = nullptr;

/// AddressSanitizer intercepts swapcontext to print a warning and to forget
/// the bounds of the variables on the new stack.
static void switchContext(ucontext_t &From, const ucontext_t &To) {
  volatile bool Left = false;
  getcontext(&From);
  if (!Left) {
    Left = true;
    setcontext(&To);
  }
}

Fiber::Fiber(void (*Body)()) : Body(Body) {
  void *Mapping = mmap(nullptr, GuardBytes + StackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Mapping == MAP_FAILED || mprotect(Mapping, GuardBytes, PROT_NONE) != 0)
    fail("cannot allocate a stack for a GPU thread");
  Stack = static_cast<char *>(Mapping) + GuardBytes;
  getcontext(&Context);
  Context.uc_stack.ss_sp = Stack;
  Context.uc_stack.ss_size = StackBytes;
  makecontext(&Context, start, 0);
}

void Fiber::start() {
  Fiber &Self = *LastResumed;
  __sanitizer_finish_switch_fiber(nullptr, &Self.ResumerStack,
                                  &Self.ResumerStackBytes);
  Self.OutermostFrame = __builtin_frame_address(0);
  while (true) {
    Self.Body();
    Self.suspend();
  }
}

void Fiber::resume() {
  LastResumed = this;
  void *FakeStack = nullptr;
  __sanitizer_start_switch_fiber(&FakeStack, Stack, StackBytes);
  switchContext(Resumer, Context);
  __sanitizer_finish_switch_fiber(FakeStack, nullptr, nullptr);
}

void Fiber::suspend() {
  void *FakeStack = nullptr;
  __sanitizer_start_switch_fiber(&FakeStack, ResumerStack, ResumerStackBytes);
  switchContext(Context, Resumer);
  __sanitizer_finish_switch_fiber(FakeStack, &ResumerStack, &ResumerStackBytes);
}

CallPath Fiber::callPath(void *Frame) const {
  struct FrameRecord {
    const FrameRecord *Caller;
    void *ReturnAddress;
  };
  CallPath Path;
  for (const auto *Record = static_cast<const FrameRecord *>(Frame);
       Record != OutermostFrame; Record = Record->Caller)
    Path.push_back(Record->ReturnAddress);
  return Path;
}
