// A stack on which a GPU thread runs until it gives way to another.
#ifndef CPU_RUNNER_FIBER_H
#define CPU_RUNNER_FIBER_H

#include <cstddef>
#include <cstdint>
#include <ucontext.h>
#include <vector>

namespace cpu_runner {

/// Return addresses, innermost first.
using CallPath = std::vector<void *>;

class Fiber {
public:
  /// The fiber calls \p Body again each time it is resumed after a return.
  explicit Fiber(void (*Body)());
  Fiber(const Fiber &) = delete;
  Fiber &operator=(const Fiber &) = delete;

  /// Runs the fiber until it suspends itself or its body returns.
  void resume();
  void suspend();

  bool isOnStack(const void *Address) const {
    return uintptr_t(Address) - uintptr_t(Stack) < StackBytes;
  }

  /// The calls that led to the function whose frame address is \p Frame.
  CallPath callPath(void *Frame) const;

private:
  /// Twice the local memory that a GPU thread can have.
  static constexpr size_t StackBytes = size_t{1} << 20;

  static void start();

  void (*Body)();
  char *Stack;
  void *OutermostFrame = nullptr;
  ucontext_t Context{};
  ucontext_t Resumer{};
  const void *ResumerStack = nullptr;
  size_t ResumerStackBytes = 0;
};

} // namespace cpu_runner

#endif
