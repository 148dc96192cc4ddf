#include "regtrim/Support/Parallel.h"

#include "llvm/Support/thread.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace regtrim {

void forEachInParallel(unsigned Jobs, size_t Count,
                       llvm::function_ref<void(size_t)> Task) {
  const std::optional<unsigned> StackBytes = 256U << 20;
  std::atomic<size_t> Next = 0;
  std::vector<llvm::thread> Workers;
  while (Workers.size() < std::min<size_t>(Jobs, Count))
    Workers.emplace_back(StackBytes, [&] {
      for (size_t Index = Next++; Index < Count; Index = Next++)
        Task(Index);
    });
  for (llvm::thread &Worker : Workers)
    Worker.join();
}

} // namespace regtrim
