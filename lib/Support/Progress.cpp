// Estimates the time that a stage has left from the steps that are done.
#include "regtrim/Support/Progress.h"

#include "regtrim/Support/Parallel.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace regtrim {

std::string describeProgress(size_t Done, size_t Total, double Seconds) {
  std::string Text = formatv("{0} of {1}", Done, Total);
  // Steps that the cache answered say nothing of the rest.
  if (!Done || Done >= Total || Seconds < 1)
    return Text;
  const long Left = std::lround(std::ceil(Seconds * (Total - Done) / Done));
  return Text += Left < 90 ? formatv(", about {0} s left", Left).str()
                           : formatv(", about {0} min left", (Left + 30) / 60);
}

void Progress::beginStage(size_t Steps) {
  const std::scoped_lock Guard(Lock);
  Done = 0;
  Total = Steps;
  Start = std::chrono::steady_clock::now();
}

void Progress::advance(size_t Steps) {
  const std::scoped_lock Guard(Lock);
  Done += Steps;
}

void Progress::announce(const Twine &Activity) {
  if (!Show)
    return;
  const std::scoped_lock Guard(Lock);
  const std::chrono::duration<double> Elapsed =
      std::chrono::steady_clock::now() - Start;
  const std::string State =
      Total > 1 && Done < Total
          ? describeProgress(Done, Total, Elapsed.count()) + ": "
          : "";
  Show((State + Activity).str());
}

void Progress::runStage(unsigned Jobs, size_t Count,
                        function_ref<void(size_t)> Task) {
  beginStage(Count);
  forEachInParallel(Jobs, Count, [&](size_t Number) {
    Task(Number);
    advance();
  });
}

} // namespace regtrim
