// Runs both builds on one input after another, and keeps what that shows: the
// coverage, and any reason why the builds are not the same.
#pragma once

#include "../Run/Interpreter.h"
#include "Coverage.h"
#include "Differences.h"
#include "regtrim/Equivalence/CompareBuilds.h"

namespace regtrim::emu {

enum Side : uint8_t { Before, After };
constexpr std::array BothSides = {Before, After};

struct TrialOptions {
  uint64_t MostWork = 0; ///< For the original's PTX.
  /// Whether to run the machine code, and keep the input, even if it adds
  /// nothing to the coverage.
  bool AlwaysKeeps = false;
  /// An odd input, which adds nothing to the coverage.
  bool OnlySeeksDifference = false;
  /// Set for a run with forced conditions.
  std::optional<ForcingPlan> Forces;
};

struct TrialResult {
  bool Finished = false; ///< The original, within its budget.
  bool IsSound = false;  ///< The original met no hazard.
  bool WasKept = false;
  uint64_t Work = 0; ///< Of the original's PTX.
};

class Trials {
public:
  Trials(const TranslatedBuild &Original, const TranslatedBuild &Edited,
         llvm::DenseSet<uint64_t> ZeroVariables);

  TrialResult run(const Input &Given, TrialOptions Options);
  /// Runs the original alone.
  Outcome probe(const Input &Given, uint64_t MostWork);
  /// \p Given must come from memoryFor.
  Trace trace(Side Of, InputMemory &Given, uint32_t Thread, uint64_t MostWork);
  InputMemory memoryFor(const Input &Given) const { return {Given, Kinds}; }

  const Program &ptx(Side Of) const { return Builds[Of]->Ptx; }
  const FlowGraph &flow(Side Of) const { return Flows[Of]; }
  const Coverage &coverage(Side Of) const { return Counted[Of]; }
  /// Whether more inputs cannot change the verdict.
  bool isOver() const { return Difference || IsHopeless; }
  /// Whether something already stands in the way of `same`.
  bool hasDoubt() const { return !Doubt.empty(); }
  ResultsCheck verdict(uint8_t IndicesInUse) const;

  struct KeptInput {
    Input Given;
    uint64_t Work = 0;
    uint32_t Busiest = 0; ///< A thread that stored something, if any did.
  };
  std::deque<KeptInput> Kept; ///< Numbered as in Witness.
  uint64_t Work = 0;

private:
  struct PtxTrial;

  Outcome runPtx(Side Of, InputMemory &Given, uint64_t MostWork,
                 FusionLog &Sums, const FusionLog *Guide,
                 Observer *Observes = nullptr);
  std::unique_ptr<PtxTrial> runBothPtx(const Input &Given,
                                       const TrialOptions &Options);
  bool dependsOnOrder(PtxTrial &Ran);
  bool judgePtx(PtxTrial &Ran, bool &IsSound, bool IsForced);
  bool judgeSass(PtxTrial &Ran, bool &IsSound);
  void noteFusion(const Program &Original, const FusionLog &Was,
                  const FusionLog &Is);
  void distrustUnsoundInputs(bool AreForced);
  void doubt(std::string Reason);
  std::string describeGap(uint8_t IndicesInUse, bool &IsOnlyFusion) const;
  std::string changedApproximation() const;

  const std::array<const TranslatedBuild *, 2> Builds;
  const llvm::DenseSet<uint64_t> ZeroVariables;
  const std::array<FlowGraph, 2> Flows;
  InputKinds Kinds;
  const std::array<History, 2> FirstSlots;

  // An input on which the original meets a hazard counts only as long as the
  // builds have agreed on every such input.
  std::array<Coverage, 2> Counted, FromSoundInputs;
  bool CountsUnsoundInputs = true, CountsUnsoundForcing = true;
  std::string LastHazard;

  std::optional<ResultsCheck> Difference;
  std::string Doubt, FusionDoubt;
  bool IsHopeless = false, RanOutOfWork = false;
  bool FusesOtherwise = false;
  std::set<Location> FusedOtherwise;
  std::optional<ResultsCheck::Store> FirstRoundedOtherwise;
  /// By side, then by key in Outcome::Approximations.
  std::array<std::map<uint64_t, uint32_t>, 2> FoldableApproximations;
  std::array<llvm::DenseSet<uint64_t>, 2> ApproximationsRun;
};

} // namespace regtrim::emu
