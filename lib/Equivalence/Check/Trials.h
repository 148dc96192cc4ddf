// Runs both builds on one input after another, and keeps what that shows: the
// coverage, and any reason why the builds are not the same.
#pragma once

#include "Coverage.h"
#include "FusionCheck.h"

namespace regtrim::emu {

struct TrialOptions {
  enum class Keeps : uint8_t { Never, IfNew, Always };

  uint64_t MostWork = 0; ///< For the original's PTX.
  /// Whether the input counts for the coverage, and has its machine code run.
  Keeps Input = Keeps::IfNew;
  std::optional<ForcingPlan> Forces;
  /// Among round values, operations coincide that are otherwise told apart.
  bool ComparesHistory = true;
  /// A signed integer may overflow on it, so a difference is only a doubt.
  bool MayOverflow = false;
};

struct TrialResult {
  bool Finished = false; ///< The original, within its budget.
  bool IsSound = false;  ///< The original met no hazard.
  bool WasKept = false;
};

class Trials {
public:
  Trials(Runner &Runs, Strictness Compares);

  TrialResult run(const Input &Given, const TrialOptions &Options);

  const FlowGraph &flow(Side Of) const { return Flows[Of]; }
  const Coverage &coverage(Side Of) const { return Counted[Of]; }
  /// Whether more inputs cannot change the verdict.
  bool isOver() const { return Difference || IsHopeless; }
  /// Whether something already stands in the way of `same`.
  bool hasDoubt() const { return !Doubt.empty(); }
  /// Whether the original's threads have waited for each other in vain.
  bool gotStuck() const { return !WhereStuck.empty(); }
  /// Rules out `same` for builds whose PTX differs.
  void trustOnlyFusion(std::string Reason);
  /// Whether the builds seem to fuse differently, but no store has shown it.
  bool lacksRoundedStore() const {
    return Fusion.fusedOtherwise() && !Fusion.FirstRoundedOtherwise;
  }
  ResultsCheck verdict(uint8_t IndicesInUse) const;

  struct KeptInput {
    Input Given;
    uint64_t Work = 0;
    uint32_t Storer = 0; ///< A thread that stored something, if any did.
    bool StoresFloats = false;
    /// The first instruction at which the original went outside an array.
    std::optional<uint32_t> LeftArrayAt;
  };
  std::deque<KeptInput> Kept; ///< Numbered as in Witness.
  /// Null if there is none.
  const KeptInput *firstThatStoresFloats() const;

private:
  struct Trial;

  std::unique_ptr<Trial> runBoth(const Input &Given,
                                 const TrialOptions &Options);
  bool isSoundInAnyOrder(Trial &Ran);
  bool agrees(Trial &Ran);
  void comparePrivateMemory(const Trial &Ran);
  bool count(Trial &Ran, TrialOptions::Keeps Keeps);
  void distrustTrialsLike(const Trial &Ran);
  void doubt(std::string Reason);
  std::string describeGap(uint8_t IndicesInUse, bool &IsOnlyFusion) const;
  ResultsCheck conclude(uint8_t IndicesInUse) const;

  Runner &Runs;
  const Strictness Compares;
  const std::array<FlowGraph, 2> Flows;
  // An input on which the original meets a hazard counts only as long as the
  // builds have agreed on every such input. The same goes for forced runs, and
  // for those in which the two builds were not forced alike.
  std::array<Coverage, 2> Counted, FromEqualForcing, FromSoundInputs;
  bool CountsUnsoundInputs = true, CountsUnsoundForcing = true,
       CountsUnequalForcing = true;
  std::string LastHazard, WhereStuck;
  std::array<Observer::Limits, 2> LimitsSeen;

  FusionCheck Fusion;
  std::optional<ResultsCheck> Difference;
  std::string Doubt;
  /// One that does not stop the search, which may yet find a difference.
  std::string LateDoubt;
  /// From machine code that disagrees with its PTX, which says nothing against
  /// the PTX of the two.
  std::string FusionDoubt;
  bool IsHopeless = false, RanOutOfWork = false;
};

} // namespace regtrim::emu
