// Runs builds of the kernels of a unit set on the launches of a recording.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Replay/Headroom.h"
#include "regtrim/Replay/ReplayComparator.h"

namespace regtrim {

class Replays {
public:
  /// Replays each recorded kernel against itself. Fails
  /// if there is none that can be replayed. Tells the instances what
  /// the recording shows of them.
  static llvm::Expected<std::unique_ptr<Replays>> open(UnitSet &Files);

  bool canReplay(size_t Number) const {
    return Entries[Number].Comparator.has_value();
  }
  /// What is known of the instance as written.
  const ReplayReport &describe(size_t Number) const {
    return Entries[Number].AsWritten;
  }

  /// The shapes, arguments and buffers of its launches, without their memory.
  llvm::ArrayRef<Capture> launchesOf(size_t Number) const {
    return Entries[Number].Launches;
  }

  /// A failure of the replayer itself makes this and all later builds fail,
  /// and is kept for takeError().
  RunResult judge(size_t Number, const Figures &Built, TimingRequest How);

  /// Judges \p Candidate afresh and, if bits differ, again without contraction.
  RunResult judgeFully(size_t Number, const KernelBuild &Candidate);

  /// Whether \p Candidate leaves the original's bits when both are built with
  /// -fmad=false. Absent where that cannot be told.
  std::optional<bool> matchesUnfused(size_t Number,
                                     const KernelBuild &Candidate);

  llvm::Error takeError();

private:
  struct Entry {
    const RecordedKernel *Recorded = nullptr;
    std::vector<Capture> Launches;
    std::optional<ReplayComparator> Comparator;
    ReplayReport AsWritten;
    /// Places in AsWritten.Tried, by what tells builds apart.
    std::map<std::tuple<std::string, int, int, int>, size_t> Ranked;
  };
  Replays(UnitSet &Files, Manifest Contents);
  llvm::Error match();
  llvm::Error startReplayer();
  llvm::Error calibrate(size_t Number);
  Figures asLaunched(size_t Number, const KernelBuild &Candidate) const;

  UnitSet &Files;
  const Manifest Contents;
  const BlobStore Store;
  std::optional<ReplayerProcess> Gpu;
  Architecture Runnable;
  GpuSize Size;
  std::vector<Entry> Entries; ///< By instance.
  std::string ReplayerFailure;
};

/// Where the source does not tell how a kernel is launched, takes occupancy
/// from \p Recorded. That proves nothing about other runs, so a block size
/// stays unknown. Fails if a recorded kernel has other parameters now.
llvm::Error adoptRecordedLaunches(UnitSet &Files, const Manifest &Recorded);

/// Warns of each kernel whose replay is not what the recorded program did.
void warnOfMismatches(Report &Result);

} // namespace regtrim
