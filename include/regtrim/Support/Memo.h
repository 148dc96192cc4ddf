// Remembers results for the length of a run.
#pragma once

#include "llvm/ADT/StringMap.h"

#include <mutex>
#include <optional>

namespace regtrim {

/// Values by key, each worked out once however many threads ask for it.
template <typename Value> class Memo {
public:
  /// The result lives as long as this.
  template <typename Function>
  const Value &get(llvm::StringRef Key, Function Compute) {
    std::unique_lock TableGuard(Lock);
    Slot &Entry = Slots[Key];
    TableGuard.unlock();
    const std::scoped_lock Guard(Entry.Lock);
    if (!Entry.Known)
      Entry.Known.emplace(Compute());
    return *Entry.Known;
  }

private:
  struct Slot {
    std::mutex Lock;
    std::optional<Value> Known;
  };
  std::mutex Lock;
  llvm::StringMap<Slot> Slots;
};

} // namespace regtrim
