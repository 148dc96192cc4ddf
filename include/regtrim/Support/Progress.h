// Tells the user what a long run is doing.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"

#include <chrono>
#include <functional>
#include <mutex>

namespace regtrim {

/// Such as "3 of 40, about 2 min left", when \p Done have taken \p Seconds.
std::string describeProgress(size_t Done, size_t Total, double Seconds);

/// Says what is going on, and how far the present stage is. Thread-safe.
class Progress {
public:
  /// \p Show may be null. It is called by one thread at a time.
  explicit Progress(std::function<void(llvm::StringRef)> Show)
      : Show(std::move(Show)) {}

  void beginStage(size_t Steps);
  void advance(size_t Steps = 1);
  void announce(const llvm::Twine &Activity);

  /// A stage of one step for each call of \p Task, on \p Jobs threads.
  void runStage(unsigned Jobs, size_t Count,
                llvm::function_ref<void(size_t)> Task);

private:
  const std::function<void(llvm::StringRef)> Show;
  std::mutex Lock;
  size_t Done = 0, Total = 0;
  std::chrono::steady_clock::time_point Start;
};

} // namespace regtrim
