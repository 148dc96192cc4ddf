// Compares how two builds fuse multiplies and adds, and which approximate
// instructions they run. Only their machine code shows either.
#pragma once

#include "Runner.h"

namespace regtrim::emu {

class FusionCheck {
public:
  /// \p IsOpen is whether ptxas has a choice of fusion in either build.
  FusionCheck(Runner &Runs, bool IsOpen);

  struct Result {
    /// Why the input shows nothing: a build does not agree with itself.
    std::string Problem;
    /// The facts of each build's PTX, run as its machine code rounds.
    std::array<std::vector<InstructionFacts>, 2> Seen;
  };
  /// \p Work is that of a run of each build's PTX on the input.
  Result run(InputMemory &Given, std::array<uint64_t, 2> Work, bool IsSound);

  /// Why the machine code could not be run. Empty if it could.
  const std::string &whyNoMachineCode() const { return WhyNoMachineCode; }
  bool meetsFoldableApproximation() const {
    return !Foldable[Before].empty() || !Foldable[After].empty();
  }
  /// A clause about one that only one build runs, or nothing.
  std::string changedApproximation() const;

  /// The lines of the original that are fused otherwise, if anything is. Some
  /// sums have no line.
  std::optional<std::set<Location>> fusedOtherwise() const;

  const bool IsOpen;

  std::optional<ResultsCheck::Store> FirstRoundedOtherwise;
  std::optional<ResultsCheck::ExecutedCounts> Executed;

private:
  Runner &Runs;
  std::string WhyNoMachineCode;
  std::array<FusionLog::Matches, 2> Matched;
  /// Of the original's instructions that Matched says are fused otherwise.
  std::map<uint32_t, Location> Places;
  /// By their keys in Outcome::Approximations.
  std::array<std::map<uint64_t, uint32_t>, 2> Foldable;
  std::array<llvm::DenseSet<uint64_t>, 2> RunByMachineCode;
};

} // namespace regtrim::emu
