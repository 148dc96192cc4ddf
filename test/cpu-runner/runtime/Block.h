// Schedules the threads of a block. They run one at a time, in index order,
// each until it waits or uses up its turn, so every run is the same.
#ifndef CPU_RUNNER_BLOCK_H
#define CPU_RUNNER_BLOCK_H

#include "Fiber.h"
#include "Module.h"
#include "RaceDetector.h"
#include "cpu-runner/DeviceCalls.h"

#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cpu_runner {

enum class ThreadState : uint8_t {
  Ready,
  AtBlockBarrier,
  AtWarpBarrier,
  AtWarpExchange,
  AtActiveMask,
  Exited,
};

/// Where a thread has stopped, and what it brings there.
struct Stop {
  ThreadState State = ThreadState::Ready;
  std::string_view Name;
  unsigned Mask = 0;
  uint64_t Value = 0;
};

struct Thread {
  Stop At;
  CallPath Path;
  /// The results of the last wait: a vote count or lane mask, and lane values.
  unsigned Result = 0;
  WarpValues Received{};
  /// Where the thread goes when it ends without returning.
  std::jmp_buf End;
};

class Block {
public:
  Block(const Kernel &K, void **Arguments, unsigned ThreadCount);

  /// Runs every thread to its end, as the block that blockIdx names.
  void run();

  // The rest is for the running thread to call.
  static Block &running() { return *Running; }

  unsigned lane() const { return Current % WarpSize; }

  /// \p Frame is the frame address of the function that device code called.
  const Thread &wait(const Stop &At, void *Frame);

  /// Ends the thread at once. As on a GPU, no destructor runs.
  [[noreturn]] void exitThread();

  void noteAccess(AccessKind Kind, const void *Address, size_t Bytes,
                  void *Site);
  void setInAtomic(bool Value) { InAtomic = Value; }
  std::string currentThreadName() const;

private:
  static void threadBody();

  bool runReadyThreads();
  void releaseWarpCollectives();
  bool releaseActiveMasks();
  bool releaseBlockBarrier();
  void failIfStuck() const;

  /// The lanes that exist in the warp of thread \p Index and satisfy \p Test.
  template <class Predicate>
  unsigned lanesWhere(unsigned Index, Predicate Test) const;
  unsigned missingLanes(unsigned Index) const;
  std::string describe(unsigned Index) const;

  static inline Block *Running = nullptr;

  const Kernel &K;
  void **Arguments;
  std::vector<Thread> Threads;
  RaceDetector Races;
  unsigned Current = 0;
  unsigned AccessesThisTurn = 0;
  bool InAtomic = false;
};

} // namespace cpu_runner

#endif
