// Starts and stops the worker processes.
#pragma once

#include "Client.h"
#include "Documents.h"
#include "WorkerProcess.h"
#include "regtrim/LSP/Server.h"

#include <list>

namespace regtrim {

/// Decides what the workers do, and stores their results with the documents. A
/// change to a text stops the work that it makes useless, so no result arrives
/// for an older version.
class Scheduler {
public:
  Scheduler(const ServerOptions &How, Client &Editor, Documents &Files,
            std::string PrecompiledDirectory)
      : How(How), Editor(Editor), Files(Files),
        PrecompiledDirectory(std::move(PrecompiledDirectory)) {}
  Scheduler(const Scheduler &) = delete;
  /// Waits until the workers have gone.
  ~Scheduler();

  void opened(Document &File);
  void changed(Document &File);
  void saved(Document &File);
  /// \p Uri is no longer among the documents.
  void closed(const std::string &Uri, bool WasSaved);
  /// Whether nothing in the project has changed since \p File was measured.
  /// If anything has, it is measured again.
  bool confirm(Document &File);

  /// Measures \p File again if that was cancelled, or failed.
  void resume(Document &File);
  void cancel(llvm::StringRef ProgressToken);
  void cancel(Document &File, const FunctionId &Function, Job::Kind Is);

  /// Starts what is due. Returns when to call again at the latest.
  Clock::time_point advance();
  /// Those that have updates for receive() when they are ready to be read.
  std::vector<int> descriptors() const;
  void receive(int Descriptor);

private:
  struct Task {
    Job::Kind Is;
    std::string Uri;
    FunctionId Function;
    std::string Token;
    std::unique_ptr<WorkerProcess> Worker;
    bool IsOver = false; ///< Only its process is yet to end.
  };

  void stopIf(llvm::function_ref<bool(const Task &)> IsUseless);
  void invalidate(Document &File, bool Waits);
  void dropOffers();
  /// Invalidates the documents whose inputs have changed on disk.
  void checkDisk();
  const Task *running(Job::Kind Like) const;
  void startMeasuring(Document &File);
  void startFunctionJob();
  void start(Document &File, Job::Kind Is, const FunctionInFile *Function);
  void take(Task &From, Update Next);
  void takeFigures(Document &File, FileFigures Figures);
  void takeFailure(Document &File, const Task &From, const std::string &Why);

  const ServerOptions &How;
  Client &Editor;
  Documents &Files;
  const std::string PrecompiledDirectory;
  std::list<Task> Tasks;
  int64_t OfferCount = 0;
  Clock::time_point NextDiskCheck;
};

} // namespace regtrim
