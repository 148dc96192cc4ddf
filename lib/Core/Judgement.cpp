#include "regtrim/Core/Judgement.h"

namespace regtrim {

const char *nameOf(OutputCheck::Kind Is) {
  constexpr const char *Names[] = {"identical", "within tolerance", "undecided",
                                   "differs", "fails"};
  return Names[static_cast<size_t>(Is)];
}

bool Judgement::satisfies(Care How) const {
  constexpr double ClearlyBehind = 0.98;
  return !How.Thorough &&
         (!IsGlance || Time->Speedup < ClearlyBehind * How.ToBeat);
}

} // namespace regtrim
