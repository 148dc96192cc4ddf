// Compares builds of a kernel with the original, on its recorded launches.
#pragma once

#include "regtrim/Core/Figures.h"
#include "regtrim/Replay/MemoryMap.h"
#include "regtrim/Replay/ReplayBackend.h"

namespace regtrim {

/// One compiled version of the kernel.
struct Build {
  std::string CubinPath, Symbol;
  unsigned AddedDynamicShared = 0;
  BlockCut Cut = {};
  std::vector<std::string> LaterSymbols = {};
};

inline Build buildOf(const Resources &Used) {
  return {Used.CubinPath, Used.Symbol,
          static_cast<unsigned>(Used.AddedDynamicShared), Used.Cut,
          Used.LaterSymbols};
}

/// What replaying the original against itself has shown.
struct SelfCheck {
  /// Why the kernel cannot be replayed. If set, the rest means nothing.
  std::string Obstacle;
  RunResult Repeated;
  /// It leaves what it left in the recorded program, if that is known.
  std::optional<bool> MatchesRecording;
  bool Writes = false; ///< Some launch changes memory.
  bool IsCooperative = false;
};

/// A build that faults or hangs is a result; an error ends the whole job.
class ReplayComparator {
public:
  struct Rules {
    Tolerance Allowed = {};
    /// For one run of a build; 0 derives it from the recorded times.
    double MostSeconds = 0;
  };
  ReplayComparator(ReplayBackend &Gpu, const BlobStore &Store,
                   const RecordedKernel &Kernel, const KernelRoots &Roots,
                   Build Original, Rules Given);

  /// Replays the original against itself. That must find no obstacle before
  /// evaluate() is called.
  llvm::Expected<SelfCheck> calibrate();

  llvm::Expected<RunResult> evaluate(const Build &Candidate, TimingRequest How);
  llvm::Expected<OutputCheck> compare(const Build &Reference,
                                      const Build &Candidate);

private:
  /// One recorded launch.
  struct Case {
    RecordedLaunch Recorded;
    MemoryMap Memory;
    std::map<std::string, DeviceBuffer> Variables; ///< By stable name.
    std::set<std::string> Ambiguous; ///< Names that several variables have.
    std::set<int> Unstable;
    bool HasRecordedOutput = false;
    /// How many launches it stands for, and its own time as written.
    double Launches = 1, Microseconds = 0;
  };
  /// A failure of the build's comes back as the reply.
  llvm::Expected<ReplayReply> ask(ReplayRequest::Kind Does, const Case &On,
                                  llvm::ArrayRef<Build> Builds,
                                  bool ChecksRecording = false);
  llvm::Error checkAgainstItself(Case &On, SelfCheck &Found);
  /// Times \p Builds in turns, and gives their mean times over all launches. If
  /// a build fails, the result is empty and \p Into says why.
  llvm::Expected<std::vector<double>> timeRound(llvm::ArrayRef<Build> Builds,
                                                RunResult &Into);
  llvm::Expected<RunResult> timeBriefly(const Build &Candidate);
  llvm::Error time(const Build &Candidate, TimingRequest How, RunResult &Into);

  ReplayBackend &Gpu;
  const std::string Name;
  const Build Original;
  const Rules Given;
  std::vector<Case> Cases;
  bool IsCooperative = false;
  double Noise = 0, TotalLaunches = 0;
  double MeanRecordedMicroseconds = 0;
};

} // namespace regtrim
