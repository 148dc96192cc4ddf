// Starts a worker, and reads its updates.
#pragma once

#include "Job.h"
#include "regtrim/Support/Child.h"

#include <memory>

namespace regtrim {

/// The server's end of a worker.
class WorkerProcess {
public:
  static llvm::Expected<std::unique_ptr<WorkerProcess>>
  start(llvm::ArrayRef<std::string> Command, const Job &Work);
  WorkerProcess(Child Process, int Output)
      : Output(Output), Process(std::move(Process)) {}
  WorkerProcess(const WorkerProcess &) = delete;
  ~WorkerProcess();

  /// Reads once from Output, which blocks unless that is ready. A worker that
  /// dies gives a last update with a failure.
  std::vector<Update> receive();
  bool hasEnded() const { return Ended; }
  /// Asks it to end its compilers, remove its files and go.
  void stop() const { Process.signal(SIGTERM); }

  const int Output;

private:
  Child Process;
  std::string Unfinished;
  bool SaidLast = false, Ended = false;
};

/// Appends what one read gives. Returns false at the end of the input.
bool readSome(int Descriptor, std::string &Into);

} // namespace regtrim
