// What the runs so far have shown of one build, and what they must still show
// before the builds can be called the same.
#pragma once

#include "../Run/Observations.h"
#include "FlowGraph.h"
#include "regtrim/Core/ResultsCheck.h"

namespace regtrim::emu {

struct Gap {
  /// From the most serious.
  enum class Kind : uint8_t { Store, Instruction, Condition, Fusion };
  Kind Lacks;
  uint32_t At = 0;
};

/// Something for the solver to bring about.
struct Goal {
  uint32_t At = 0;
  /// The value wanted of the instruction's guard. If absent, its condition is
  /// to go the other way, and only just.
  std::optional<bool> Guard;
  auto operator<=>(const Goal &) const = default;
};

class Coverage {
public:
  Coverage(const Program &Ptx, const FlowGraph &Flow);

  /// Whether the run shows anything that earlier real ones did not.
  bool isNews(const Observer &Run) const;
  void add(const Observer &Run, bool WasForced);

  std::vector<Gap> gaps() const;
  /// Forced runs are cheaper, so at first these are only what they cannot show.
  std::vector<Goal> goals(bool ForEveryGap) const;
  llvm::ArrayRef<Witness> witnessesOf(uint32_t At) const {
    return Real[At].Witnesses;
  }
  /// Threads of real runs that came near a gap.
  std::vector<Witness> startsForForcing() const;
  Forcing forcing(uint64_t Seed) const;

  /// Whether ptxas has any multiply and add that it may fuse or not.
  bool leavesFusionOpen() const { return Fusable.any(); }
  ResultsCheck::Coverage figures() const;

private:
  bool isSettled(uint32_t At, const InstructionFacts &Seen) const;
  bool mayGo(uint32_t At, bool Passes) const;
  llvm::BitVector required() const;
  llvm::SmallVector<Goal> entrancesTo(llvm::BitVector Wanted) const;

  const Program *Ptx;
  const FlowGraph *Flow;
  llvm::BitVector Fusable;
  std::vector<InstructionFacts> Real, RealOrForced;
};

} // namespace regtrim::emu
