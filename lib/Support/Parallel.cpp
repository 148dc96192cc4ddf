// The pool is a count of idle jobs. A loop runs on its caller's thread, and
// starts another whenever it has tasks left and a job is idle. LLVM's
// ThreadPool will not do, because its stack size cannot be chosen.
#include "regtrim/Support/Parallel.h"

#include "regtrim/Support/Error.h"
#include "llvm/Support/thread.h"

#include <atomic>
#include <vector>

using namespace llvm;

namespace regtrim {
namespace {

constexpr std::optional<unsigned> StackBytes = 256U << 20;

/// The idle jobs of the pool that this thread works for.
thread_local std::atomic<unsigned> *PoolOfThread = nullptr;

struct ParallelLoop {
  std::atomic<unsigned> &IdleJobs;
  const unsigned Jobs;
  const size_t Count;
  const function_ref<void(size_t)> Task;
  std::atomic<size_t> Next = 0;
  std::atomic<unsigned> Threads = 1;

  bool takeIdleJob() {
    unsigned Idle = IdleJobs;
    while (Idle && !IdleJobs.compare_exchange_weak(Idle, Idle - 1))
      ;
    return Idle;
  }

  void work() {
    PoolOfThread = &IdleJobs;
    std::vector<thread> Helpers;
    for (size_t Index = Next++; Index < Count; Index = Next++) {
      if (Next < Count && Threads < Jobs && takeIdleJob()) {
        ++Threads;
        Helpers.emplace_back(StackBytes, [this] { work(); });
      }
      Task(Index);
    }
    // The last to finish keeps its job, with which the caller goes on.
    if (--Threads)
      ++IdleJobs;
    for (thread &Helper : Helpers)
      Helper.join();
  }
};

} // namespace

void forEachInParallel(unsigned Jobs, size_t Count,
                       function_ref<void(size_t)> Task) {
  assert(Jobs && "a pool needs a thread");
  if (PoolOfThread)
    return ParallelLoop{*PoolOfThread, Jobs, Count, Task}.work();
  std::atomic<unsigned> IdleJobs = Jobs - 1;
  thread(StackBytes, [&] {
    ParallelLoop{IdleJobs, Jobs, Count, Task}.work();
  }).join();
}

Error tryEachInParallel(unsigned Jobs, size_t Count,
                        function_ref<Error(size_t)> Task) {
  std::vector<std::string> Problems(Count);
  forEachInParallel(Jobs, Count, [&](size_t Number) {
    Problems[Number] = toString(Task(Number));
  });
  erase(Problems, "");
  return Problems.empty() ? Error::success() : failure("{0}", Problems.front());
}

} // namespace regtrim
