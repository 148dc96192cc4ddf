// Captures the launches of the process that it is loaded into.
#pragma once

#include "Cupti.h"
#include "Graphs.h"
#include "TextureCopies.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Recording/LaunchLog.h"

#include <shared_mutex>

namespace regtrim {

/// It never prints, and no failure of its own reaches the program: each ends up
/// in the manifest.
class Recorder {
public:
  Recorder(const RecorderSettings &Settings, std::filesystem::path Part);

  void enter(CUpti_CallbackId Call, const CUpti_CallbackData &Data);
  void leave(CUpti_CallbackId Call, const CUpti_CallbackData &Data);
  void noteResource(CUpti_CallbackId Event, const CUpti_ResourceData &Data);
  void noteRuns(uint8_t *Buffer, size_t Size);
  void warn(const std::string &Problem);
  /// Writes the manifest as it stands, in case the program never exits.
  void save(bool AtExit);

  const Cupti Profiler;

private:
  /// Runs \p Action on the log of launches, under its lock.
  template <typename Function> auto withLog(Function Action) {
    const std::scoped_lock Guard(LogLock);
    return Action(Launches);
  }
  void refuse(const std::string &Symbol, const std::string &Why, Retry When);
  bool wants(const LaunchCall &Launch);
  /// On success it holds MemoryLock alone, and has filled in Pending.
  bool beginCapture(const LaunchCall &Launch);
  void endCapture(bool Launched);
  void keepPending(bool IsIdle);
  void captureGraph(CUgraphExec Launched);
  PageTable storePages(const std::vector<DeviceBuffer> &Buffers);
  void removeUnusedBlobs();

  const RecorderSettings Settings;
  const std::filesystem::path Part;
  BlobStore Store;
  DriverState State;
  Graphs Instantiated;

  /// Calls that touch device memory share this, and a capture has it alone, so
  /// that no other thread changes memory between its two snapshots.
  std::shared_timed_mutex MemoryLock;
  std::string PendingSymbol;
  Capture Pending;
  std::unique_ptr<TextureCopies> PendingArrays;

  std::mutex LogLock;
  LaunchLog Launches;
  Manifest Summary;
};

} // namespace regtrim
