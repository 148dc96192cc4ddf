// What runs of a build's PTX have shown about each of its instructions: whether
// it ran, and which ways its condition or its guard went.
#pragma once

#include "Outcome.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseSet.h"

namespace regtrim::emu {

/// One evaluation of a comparison, in a form that survives the ways in which
/// compilers rewrite it: `i < n`, `n > i` and `!(i + 1 > n)` have one key.
struct Comparison {
  bool Holds = false;
  /// For integers, how far it is from going the other way; 0 is as near as can
  /// be. For floats, a hash.
  uint64_t Key = 0;
};
Comparison describeComparison(const Instruction &Step, uint64_t A, uint64_t B);

/// Whether it asks which of two values is the greater, not whether they differ.
inline bool isOrdering(const Instruction &Step) {
  return Step.Does == Op::Compare &&
         !(Step.Accepts & Less) != !(Step.Accepts & Greater);
}

/// A thread, on one of the inputs that were kept, that came to an instruction.
struct Witness {
  uint32_t Input = 0, Thread = 0;
  uint64_t Work = 0; ///< Of running that thread again.
  bool WentOnToStore = false;
};

struct InstructionFacts {
  bool Ran = false;
  /// A store of a defined value, or a sum whose fusion the log could see.
  bool WasInformative = false;
  /// For a store, a bit for each of threadIdx.x to blockIdx.z that was not
  /// zero.
  uint8_t NonZeroIndices = 0;

  std::array<bool, 2> GuardWent = {};
  History GuardCame = history::Fixed;

  std::array<bool, 2> ConditionWent = {};
  History ConditionCame = history::Fixed;           ///< At most FloatData.
  std::array<uint64_t, 2> Nearest = {~0ULL, ~0ULL}; ///< The least key each way.
  /// The same among the threads that went on to store something.
  std::array<uint64_t, 2> NearestBeforeStore = {~0ULL, ~0ULL};
  /// Divides the difference of any two keys that went the same way.
  uint64_t Stride = 0;
  /// The other build did not make all of the same comparisons.
  bool IsUnmatched = false;
  uint32_t TimesForced = 0;
  bool ByAllThreads = false; ///< In one run of a whole block.
  /// The most times that one warp came to it in a run, at least and at most.
  uint32_t FewestVisits = ~0U, MostVisits = 0;

  llvm::SmallVector<Witness, 2> Witnesses; ///< The most useful first.

  /// It ran, or its guard kept it from running.
  bool wasVisited() const { return Ran || GuardWent[0] || GuardWent[1]; }
  void add(const InstructionFacts &Later);
};

/// Makes conditions go the other way at random. The choice is a function of
/// what is compared, so two builds that compare the same values make the same
/// choices, and can be followed into code that no input was found for.
struct Forcing {
  enum class Mode : uint8_t { Never, IfOnFloats, IfVarying, Always };
  std::vector<Mode> Conditions; ///< By instruction.
  /// The conditions on integers that floats were rounded to. They may bound a
  /// loop, whose tests differ between builds, and so count as on integers.
  llvm::BitVector OnRoundedFloats;
  uint64_t Seed = 0;
  /// Whether a thread chooses anew when it compares the same values again.
  bool CountsRepeats = false;
};

/// Gathers the facts of one run.
class Observer {
public:
  Observer(const Program &Code, const Launch &Shape, const Forcing *Forces);

  void noteStore(Event By, bool IsLocal);
  void noteGuard(Event By, bool Holds, History Came);
  /// Notes a condition, and changes \p Result if it is forced.
  void noteCondition(const Instruction &Step, Event By, Value A, Value B,
                     Value &Result);
  /// Notes a minimum or a maximum of floats.
  void noteClamp(const Instruction &Step, uint32_t At, Value A, Value B);
  /// Once for each time that some lanes of a warp come to a condition.
  void noteVisit(uint32_t At, uint32_t Warp, uint32_t LaneMask);

  /// Completes the facts. \p Other ran the other build on the same input.
  void finish(const Observer &Other, uint32_t InputNumber, uint64_t Work);

  std::vector<InstructionFacts> Facts;
  /// The keys of the forced conditions that the other build may not have
  /// forced, although it computes the same.
  llvm::DenseSet<uint64_t> ForcedByChoice;
  /// The constants that computed floats were held to, with an instruction that
  /// did so. They have no signs, since compilers move those.
  using Limits = std::map<std::tuple<Op, Type, uint64_t>, uint32_t>;
  Limits FloatLimits;

private:
  struct Visits {
    uint32_t LaneMask = 0, Count = 0;
  };

  const Launch Shape;
  const Forcing *const Forces;
  std::vector<uint8_t> NonZeroIndices; ///< By thread.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, Visits> VisitsByWarp;
  struct Evaluation {
    Event By;
    Comparison Made;
    /// Its key and the values themselves, in two forms.
    std::array<uint64_t, 2> Identities = {};
  };
  std::vector<Evaluation> Evaluations;
  llvm::DenseSet<uint64_t> Identities;
  llvm::DenseMap<uint64_t, uint32_t> TimesCompared; ///< By key, when forcing.
  /// By thread, how many evaluations came before its last store.
  std::vector<size_t> LastStore;
};

} // namespace regtrim::emu
