// The input of a search: the kernels, the user's aim, and ways to measure.
#pragma once

#include "regtrim/Core/Comparison.h"
#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/Core/ResultsCheck.h"
#include "regtrim/Core/RunResult.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

#include <chrono>
#include <functional>

namespace regtrim {

/// One kernel instantiation on one architecture in one unit.
struct Instance {
  FunctionId Kernel; ///< Empty if the parser did not find it.
  bool Selected = false;
  /// Its part of the recorded GPU time; 0 if it cannot be replayed.
  double RecordedShare = 0;
  /// A budget of its own, for where the aim has none.
  std::optional<int> MaxRegisters, MinBlocks;
  LaunchModel Launch;
  /// A replay has shown that fewer registers are unlikely to help.
  bool IsUnlikelyToGain = false;
};

/// What compiling one state of the sources gave.
struct Outcome {
  bool Builds = false;
  unsigned Warnings = 0;
  std::string Diagnostics;
  std::vector<Figures> Kernels; ///< One for each instance.
};

/// A state of the sources.
struct Variant {
  Sources Edited; ///< The files that differ from Problem::Base.
  /// What those edits do to each launch of a kernel.
  struct LaunchChange {
    int AddedDynamicShared = 0;
    BlockCut Cut = {};
  };
  std::map<FunctionId, LaunchChange> Launches = {};
};

/// Edits to Problem::Base, and the kernels that run what they edit.
struct DraftedRewrite {
  std::vector<Edit> Edits;
  std::set<FunctionId> Affects;
};

struct Round;

/// Why a kernel's patch cannot be taken, although its figures are good.
enum class PatchObjection : char {
  ToThisPatch,
  ToAnyRewrite ///< No other rewrite is likely to do better.
};

/// How widely a search looks.
enum class Effort : char { Low, Normal, High };

/// What the user asks of `fix`.
struct Aim {
  std::optional<int> MaxRegisters;
  std::optional<int> MinBlocks;
  bool AllowSpills = false;
  int MaxSpill = 0; ///< Bytes of spill stores that count as none.
  /// A cap alone may be the patch even if it is not expected to gain time.
  bool TakesAnyCap = false;
  Effort Breadth = Effort::Normal;
  /// After this, no new variant is tried.
  std::optional<std::chrono::steady_clock::time_point> Deadline;

  bool hasBudget() const { return MaxRegisters || MinBlocks; }
  bool isMetBy(const Figures &Kernel) const {
    return (!MaxRegisters || Kernel.Used.Registers <= *MaxRegisters) &&
           (!MinBlocks ||
            (Kernel.Resident &&
             Kernel.Resident->Blocks >= *MinBlocks * Kernel.Used.Cut.pieces()));
  }
  /// This aim, with the budget that holds for \p Kernel.
  Aim of(const Instance &Kernel) const {
    Aim Own = *this;
    if (!hasBudget() && Kernel.Selected) {
      Own.MaxRegisters = Kernel.MaxRegisters;
      Own.MinBlocks = Kernel.MinBlocks;
    }
    return Own;
  }
  /// Whether a budget holds for one of the \p Instances of \p Kernel.
  bool hasBudgetFor(const FunctionId &Kernel,
                    llvm::ArrayRef<Instance> Instances) const {
    return hasBudget() || llvm::any_of(Instances, [&](const Instance &Each) {
             return Each.Kernel == Kernel && of(Each).hasBudget();
           });
  }
  bool isOutOfTime() const {
    return Deadline && std::chrono::steady_clock::now() > *Deadline;
  }
  /// One of three amounts, by the effort.
  size_t byEffort(size_t Low, size_t Normal, size_t High) const {
    return Breadth == Effort::Normal ? Normal
           : Breadth == Effort::Low  ? Low
                                     : High;
  }
};

/// What a search knows of a pass.
struct PassTraits {
  EditStyle Style = EditStyle::Plain;
  bool IsCounted = false;   ///< It is judged by what its build executes.
  bool NeedsBudget = false; ///< It is tried only on a kernel that has one.
};

/// By instance, and absent where the builds could not be run on the CPU.
using ExecutedWork = std::vector<std::optional<ResultsCheck::ExecutedCounts>>;

/// Everything that a search sees. It has no AST and no compiler, only
/// callbacks.
struct Problem {
  const Sources &Base;
  const ProjectIndex &Index;
  const TargetFacts &Target;
  llvm::ArrayRef<Instance> Instances;
  const Outcome &Baseline;
  Aim Wanted;
  /// The passes whose edits may be in the patch, in table order.
  std::vector<std::string> Passes;
  unsigned Jobs = 1;
  /// An edit of another class is never in the patch.
  std::set<Safety> Allowed = {Safety::Safe};
  std::map<std::string, PassTraits> Traits; ///< Of each of Passes.

  /// Caps on the untouched source are all compiled, and none is screened.
  bool CompilesEveryCap = false;
  /// Other bits in a replay may come from fusing, which Vet finds out.
  bool AllowsContraction = false;

  /// Gives the candidates for the text in which these files differ from Base.
  /// It is called on any number of threads.
  std::function<Proposals(const Sources &)> Propose;
  /// The same at a fraction of the cost, for texts that serve only to rank
  /// plans: some of these candidates may not be legal.
  std::function<Proposals(const Sources &)> ProposeRoughly;
  /// Checks candidates for such a text, and drops or narrows those that do not
  /// mean what they should.
  std::function<void(const Sources &, std::map<FunctionId, Candidate> &)>
      Confirm;
  /// Compiles each variant.
  std::function<std::vector<Outcome>(llvm::ArrayRef<Variant>)> Evaluate;
  /// Assembles a build of the instance with this number again under a cap, on
  /// any number of threads. That is close to what compiling the cap gives, but
  /// not the same. Absent where it cannot be done.
  std::function<std::optional<Figures>(size_t, const Figures &, CapDirectives)>
      Screen;
  /// Compiles many rewrites together, which too is only close to compiling
  /// each. An outcome is absent where that cannot be done.
  std::function<std::vector<std::optional<Outcome>>(
      llvm::ArrayRef<DraftedRewrite>)>
      ScreenRewrites;
  /// Runs a build of the instance with this number against the source on disk.
  /// If set, the search is for the fastest build.
  std::function<RunResult(size_t, const Figures &, TimingRequest)> Replay;

  /// Runs a compiled variant and Base on the CPU, and counts what they execute.
  std::function<ExecutedWork(const Sources &, const Outcome &)> Count;

  /// Checks the results of a round's patch. A kernel that it objects to gets
  /// the next best patch.
  std::function<std::map<FunctionId, PatchObjection>(const Round &)> Vet;
  /// Gives edits to the text of a patch that changes last bits of these
  /// kernels, with which it may not; or none.
  std::function<std::map<FunctionId, Candidate>(const Round &,
                                                const std::set<FunctionId> &)>
      Pin;

  /// Whether a budget holds for some selected instance of \p Kernel.
  bool hasBudgetFor(const FunctionId &Kernel) const {
    return Wanted.hasBudgetFor(Kernel, Instances);
  }
  /// Whether a build with this output may be chosen, and so go on to Vet.
  bool admits(const OutputCheck &Output) const {
    return !Output.isWrong() ||
           (AllowsContraction && Output.Is == OutputCheck::Kind::Differs);
  }
  bool isClean(const Outcome &Built) const {
    return Built.Builds && Built.Warnings <= Baseline.Warnings;
  }
  /// Each instance, with its figures as written and in \p Built.
  auto changesIn(const Outcome &Built) const {
    return llvm::zip_equal(Instances, Baseline.Kernels, Built.Kernels);
  }
};

} // namespace regtrim
