// What the runs so far have shown of one build, and what they must still show
// before the builds can be called the same.
#pragma once

#include "../Run/Observations.h"
#include "FlowGraph.h"
#include "regtrim/Core/ResultsCheck.h"

namespace regtrim::emu {

enum class Strictness : uint8_t {
  EveryBit,
  OnlyFusion, ///< The PTX is the same, so only ptxas can have changed a bit.
  WithinTolerance
};

struct Gap {
  /// From the most serious.
  enum class Kind : uint8_t { Store, Instruction, Index, Condition, Fusion };
  Kind Lacks;
  uint32_t At = 0;
  /// It is a condition that the other build does not test.
  bool IsOwedToEdit = false;
};

/// Something for the solver to bring about.
struct Goal {
  uint32_t At = 0;
  /// The value wanted of the instruction's guard.
  std::optional<bool> Guard;
  /// For a store: the indices, as in InstructionFacts, that are not to be zero.
  uint8_t Indices = 0;

  /// With neither, the condition is to be tried on both sides of its boundary.
  bool seeksBoundary() const { return !Guard && !Indices; }
  auto operator<=>(const Goal &) const = default;
};

struct ForcingPlan {
  /// Each includes those before it. Forcing a condition that only one build has
  /// most often makes the two disagree, so it comes late. Last, two tests of
  /// the same values may go different ways, which leads into dead code.
  enum class Conditions : uint8_t { OnFloats, OfBothBuilds, All, AllApart };
  Conditions Forces = Conditions::OnFloats;
  uint64_t Seed = 0;
};

class Coverage {
public:
  /// What need not be shown.
  struct Waivers {
    llvm::BitVector FusedAlike; ///< These sums need not run.
    bool Boundaries = false;    ///< See LaunchFacts::DiffersOnlyInHints.
  };

  Coverage(const Program &Ptx, const FlowGraph &Flow, Strictness Compares,
           const Waivers &Waived);

  /// Whether the run shows anything that earlier real ones did not.
  bool isNews(const Observer &Run) const;
  /// \p AsCompiled is from the same input, if its fusion was compared.
  void add(const Observer &Run, bool WasForced,
           llvm::ArrayRef<InstructionFacts> AsCompiled);

  /// Takes the forced runs of \p Other in place of its own.
  void replaceForcedRuns(const Coverage &Other);

  std::vector<Gap> gaps(uint8_t IndicesInUse = 0) const;
  /// Forced runs are cheaper, so at first these are only what they cannot show.
  std::vector<Goal> goals(bool ForEveryGap) const;
  /// Those on integers, settled or not: a boundary may have been met in vain.
  std::vector<Goal> changedConditions() const;
  /// Those that an input moves, by the kept input and the thread that met them.
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>>
  integerConditionsByWitness() const;
  /// A mistake in the use of an index does not show while the index is zero.
  std::vector<Goal> goalsForIndices(uint8_t IndicesInUse) const;
  llvm::ArrayRef<Witness> witnessesOf(uint32_t At) const {
    return Real[At].Witnesses;
  }
  /// Threads of real runs that came near a gap.
  std::vector<Witness> startsForForcing() const;
  Forcing forcing(ForcingPlan Plan) const;

  /// Whether ptxas has any multiply and add that it may fuse or not.
  bool leavesFusionOpen() const { return Fusable.any(); }
  ResultsCheck::Coverage figures() const;

private:
  bool isSettled(uint32_t At, const InstructionFacts &Seen) const;
  bool mayGo(uint32_t At, bool Passes) const;
  llvm::BitVector conditionsNearGaps() const;
  llvm::BitVector required() const;
  llvm::SmallVector<Goal> entrancesTo(llvm::BitVector Wanted) const;

  const Program *Ptx;
  const FlowGraph *Flow;
  Strictness Compares;
  bool WaivesBoundaries;
  llvm::BitVector Fusable, FusionSeen, IdleLimits, OnRoundedFloats;
  std::vector<InstructionFacts> Real, RealOrForced;
};

} // namespace regtrim::emu
