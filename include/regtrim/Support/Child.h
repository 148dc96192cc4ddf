// Starts a process that regtrim watches, and handles requests to stop.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <csignal>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace regtrim {

/// A running process, which is killed with this object.
class Child {
public:
  struct Setup {
    std::map<std::string, std::string> Environment; ///< On top of regtrim's.
    /// Descriptors for standard input, output and error; -1 keeps regtrim's.
    int Input = -1, Output = -1, Messages = -1;
    /// Gives it a process group, so that what it starts is killed with it.
    bool OwnGroup = false;
    pid_t Group = 0; ///< Otherwise one to join; 0 keeps regtrim's.
  };

  /// Looks for the program on PATH.
  static llvm::Expected<Child> start(llvm::ArrayRef<std::string> Command,
                                     const Setup &How);
  Child(Child &&Other) noexcept;
  ~Child();

  /// The exit status as a shell gives it, once the process has ended. Waits a
  /// few milliseconds at most.
  std::optional<int> poll();
  void signal(int Number) const;
  /// Leaves it to the caller to wait for the process.
  pid_t release() { return std::exchange(Id, 0); }

private:
  Child(pid_t Id, bool OwnGroup) : Id(Id), OwnGroup(OwnGroup) {}
  pid_t Id;
  bool OwnGroup;
  std::optional<int> Status;
};

/// The signals that ask a process to stop, and that this one ignores, as it
/// does under nohup.
std::set<int> ignoredStopSignals();
/// The signals that ask a process to stop, and that this one does not ignore.
std::set<int> handledStopSignals();

/// While one exists, a request to end regtrim is noted and not obeyed, so that
/// there is time to put things in order.
class Interruptions {
public:
  Interruptions();
  Interruptions(const Interruptions &) = delete;
  ~Interruptions();
  /// The signal that came since the last call, or 0.
  int take();

private:
  std::map<int, struct sigaction> Former;
};

} // namespace regtrim
