// Nested parallel loops share one pool of jobs.
#include "regtrim/Support/Parallel.h"

#include "regtrim/Support/Error.h"

#include <atomic>
#include <gmock/gmock.h>
#include <latch>
#include <thread>

namespace regtrim {
namespace {

TEST(Parallel, NestedLoopsStayWithinThePool) {
  std::atomic<int> Running = 0, Done = 0;
  forEachInParallel(3, 5, [&](size_t) {
    forEachInParallel(8, 20, [&](size_t) {
      EXPECT_LE(++Running, 3);
      std::this_thread::yield();
      --Running;
      ++Done;
    });
  });
  EXPECT_EQ(Done, 100);
}

TEST(Parallel, ANestedLoopGetsTheIdleJobs) {
  std::mutex Lock;
  std::set<std::thread::id> Threads;
  forEachInParallel(3, 1, [&](size_t) {
    // The second loop needs the jobs that the first has given back.
    for (int Loop = 0; Loop < 2; ++Loop) {
      Threads.clear();
      std::latch AllStarted(3);
      forEachInParallel(3, 3, [&](size_t) {
        AllStarted.arrive_and_wait();
        const std::scoped_lock Guard(Lock);
        Threads.insert(std::this_thread::get_id());
      });
      EXPECT_EQ(Threads.size(), 3U);
    }
  });
}

TEST(Parallel, TheFirstErrorIsReturned) {
  EXPECT_EQ(toString(tryEachInParallel(2, 4,
                                       [](size_t Number) {
                                         return Number < 2
                                                    ? llvm::Error::success()
                                                    : failure("task {0}",
                                                              Number);
                                       })),
            "task 2");
}

} // namespace
} // namespace regtrim
