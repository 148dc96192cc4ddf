// Whether two builds of a kernel compute the same, as found by running both on
// the CPU.
#pragma once

#include "regtrim/Core/Candidate.h"

#include <array>

namespace regtrim {

struct ResultsCheck {
  /// From the best to the worst.
  enum class Verdict : char { Same, Contraction, Undecided, Differs };

  /// The first store that the two builds do not agree on.
  struct Store {
    Location Where; ///< In the original, unless only the edited kernel has it.
    std::array<uint32_t, 3> Thread = {}, Block = {};
    std::string Address;       ///< Such as `parameter 2, byte 48`.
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

  Verdict Found = Verdict::Undecided;
  /// Why it is undecided or what differs, as a clause. Empty for the others.
  std::string Reason;
  /// It is undecided only because fusion may have changed.
  bool OnlyFusionIsUnknown = false;
  std::optional<Store> FirstDifference;
  /// The lines of the original whose sums the edited kernel fuses otherwise.
  std::vector<Location> FusedOtherwise;
  Coverage Covered;
};

/// `same`, `contraction`, `undecided` or `differs`.
inline const char *nameOf(ResultsCheck::Verdict Found) {
  constexpr std::array Names = {"same", "contraction", "undecided", "differs"};
  return Names[static_cast<size_t>(Found)];
}

} // namespace regtrim
