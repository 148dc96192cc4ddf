// Whether two builds of a kernel compute the same, as found by running both on
// the CPU.
#pragma once

#include "regtrim/Core/Candidate.h"

#include <array>

namespace regtrim {

struct ResultsCheck {
  /// From the best to the worst.
  enum class Verdict : char {
    Same,
    Contraction, ///< Only the fusing of multiplies and adds differs.
    Rounding,    ///< Within a tolerance, for edits that are meant to round
                 ///< otherwise.
    Undecided,
    Differs
  };
  enum class Evidence : char { Interpreter, EqualCode, EqualPtx, Replay };

  /// The first store that the two builds do not agree on.
  struct Store {
    Location Where; ///< In the original, unless only the edited kernel has it.
    std::vector<uint32_t> Thread, Block; ///< Their x, y and z.
    std::string Address;                 ///< Such as `parameter 2, byte 48`.
    std::string Before, After; ///< Empty if that build stores nothing there.
  };

  /// Of the edited kernel's PTX, leaving out what no input can reach.
  struct Coverage {
    unsigned Inputs = 0;
    unsigned Instructions = 0, InstructionsReached = 0;
    /// Of those reached, the ones that only a forced branch led to.
    unsigned InstructionsForced = 0;
    unsigned Stores = 0, StoresReached = 0;
  };

  /// What all threads of one build did together, on all the made-up inputs.
  struct Counts {
    uint64_t Instructions = 0;
    /// Loads, stores and atomics. Local memory holds spills and the stack.
    uint64_t GlobalAccesses = 0, SharedAccesses = 0, LocalAccesses = 0;

    Counts &operator+=(const Counts &More) {
      Instructions += More.Instructions;
      GlobalAccesses += More.GlobalAccesses;
      SharedAccesses += More.SharedAccesses;
      LocalAccesses += More.LocalAccesses;
      return *this;
    }
  };
  struct ExecutedCounts {
    Counts Before, After;
  };

  Verdict Found = Verdict::Undecided;
  Evidence By = Evidence::Interpreter;
  /// Why it is undecided or what differs, as a clause. Empty for the others.
  std::string Reason;
  /// It is undecided only because fusion may have changed.
  bool OnlyFusionIsUnknown = false;
  /// It is undecided because of what the edit did, so another edit may not be.
  bool IsOwedToEdit = false;
  std::optional<Store> FirstDifference;
  /// The lines of the original whose sums the edited kernel fuses otherwise.
  std::vector<Location> FusedOtherwise;
  Coverage Covered;
  /// Of the machine code. Absent if that was not run, as when it is identical.
  std::optional<ExecutedCounts> Executed;

  static ResultsCheck ofEqualCode() {
    return {.Found = Verdict::Same, .By = Evidence::EqualCode};
  }
};

/// The verdict and its grounds, as one line.
std::string describe(const ResultsCheck &Check);

inline const char *nameOf(ResultsCheck::Verdict Found) {
  constexpr std::array Names = {"same", "contraction", "rounding", "undecided",
                                "differs"};
  return Names[static_cast<size_t>(Found)];
}

} // namespace regtrim
