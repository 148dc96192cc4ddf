// Ends regtrim in order when it gets a signal.
#pragma once

#include <functional>

namespace regtrim {

/// Makes the signals that ask regtrim to end, and a closed pipe, wait for what
/// is Uninterrupted, and run the atShutdown actions. The process then dies of
/// the signal. Those that are ignored, as under nohup, stay so.
void shutDownOnSignals();

/// Runs \p Action at exit or on such a signal, the latest action first. Other
/// threads may still be running, but none is Uninterrupted.
void atShutdown(std::function<void()> Action);

/// Short work that a shutdown waits for. Once a shutdown has begun, the
/// constructor never returns. They nest, but must not wait for other threads.
class Uninterrupted {
public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted &) = delete;
  ~Uninterrupted();
};

} // namespace regtrim
