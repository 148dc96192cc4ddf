#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Replay/ReplayComparator.h"

namespace regtrim {

/// A recording, matched with the kernels of a project as they are on disk.
class Replays {
public:
  /// Replays each recorded kernel against itself. Fails
  /// if there is none that can be replayed. Fills in what the project's
  /// instances owe to the recording.
  static llvm::Expected<std::unique_ptr<Replays>> open(Project &Files);

  bool canReplay(size_t Number) const {
    return Entries[Number].Judge.has_value();
  }
  /// What is known of the instance as written.
  const ReplayReport &describe(size_t Number) const {
    return Entries[Number].AsWritten;
  }

  /// Trouble that is not the build's own makes this and all later builds fail,
  /// and is kept for takeError().
  RunResult judge(size_t Number, const Figures &Built, TimingRequest How);

  /// A version of an instance, in this project or another.
  struct Version {
    Project &Files;
    size_t Number;
    const Sources &Edited;
    const Figures &Built;
  };
  /// Judges \p Candidate afresh and, if bits differ, again without contraction.
  RunResult judgeFully(size_t Number, const Version &Candidate);

  llvm::Error takeError();

private:
  struct Entry {
    const RecordedKernel *Recorded = nullptr;
    std::optional<ReplayComparator> Judge;
    ReplayReport AsWritten;
    /// Places in AsWritten.Tried, by what tells builds apart.
    std::map<std::tuple<std::string, int, int, int>, size_t> Ranked;
  };
  Replays(Project &Files, Manifest Contents);
  llvm::Error match();
  llvm::Error startReplayer();
  llvm::Error calibrate(size_t Number);

  Project &Files;
  const Manifest Contents;
  const BlobStore Store;
  std::optional<ReplayerProcess> Gpu;
  Architecture Runnable;
  std::vector<Entry> Entries; ///< By instance.
  std::string Trouble;
};

/// Warns of each kernel whose replay is not what the recorded program did.
void warnOfMismatches(Report &Result);

} // namespace regtrim
