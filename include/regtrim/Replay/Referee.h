#pragma once

#include "regtrim/Replay/MemoryMap.h"
#include "regtrim/Replay/Player.h"

namespace regtrim {

/// One compiled version of the kernel.
struct Build {
  std::string CubinPath, Symbol;
  unsigned AddedDynamicShared = 0;
};

/// What replaying the original against itself has shown.
struct SelfCheck {
  /// Why the kernel cannot be replayed. If set, the rest means nothing.
  std::string Obstacle;
  Judgement Repeated;
  /// It leaves what it left in the recorded program.
  bool MatchesRecording = true;
  bool IsCooperative = false;
};

/// Judges builds of one kernel against the original, on its recorded launches.
/// A build that faults or hangs is a result; an error ends the whole job.
class Referee {
public:
  struct Rules {
    Tolerance Allowed = {};
    /// For one run of a build; 0 derives it from the recorded times.
    double MostSeconds = 0;
  };
  Referee(Player &Gpu, const BlobStore &Store, const RecordedKernel &Kernel,
          const KernelRoots &Roots, Build Original, Rules Given);

  /// Comes first, and must find no obstacle.
  llvm::Expected<SelfCheck> calibrate();

  llvm::Expected<Judgement> judge(const Build &Candidate, Care How);
  llvm::Expected<OutputCheck> compare(const Build &Reference,
                                      const Build &Candidate);

private:
  struct Case {
    RecordedLaunch Recorded;
    MemoryMap Memory;
    std::map<std::string, DeviceBuffer> Variables; ///< By stable name.
    std::set<std::string> Ambiguous; ///< Names that several variables have.
    std::set<int> Unstable;
    /// How many launches it stands for, and its own time as written.
    double Launches = 1, Microseconds = 0;
  };
  /// A failure of the build's comes back as the reply.
  llvm::Expected<ReplayReply> ask(ReplayRequest::Kind Does, const Case &On,
                                  llvm::ArrayRef<Build> Builds,
                                  bool ChecksRecording = false);
  llvm::Error checkAgainstItself(Case &On, SelfCheck &Found);
  double totalLaunches() const;
  llvm::Expected<Judgement> glance(const Build &Candidate);
  llvm::Error time(const Build &Candidate, Care How, Judgement &Into);

  Player &Gpu;
  const std::string Name;
  const Build Original;
  const Rules Given;
  std::vector<Case> Cases;
  bool IsCooperative = false;
  double Noise = 0;
};

} // namespace regtrim
