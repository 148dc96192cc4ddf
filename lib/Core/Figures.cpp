#include "regtrim/Core/Figures.h"

#include <algorithm>

namespace regtrim {

int Resources::spillBytes() const {
  return std::max(SpillStores, 0) + std::max(SpillLoads, 0) +
         std::max(CalleeSpillStores, 0) + std::max(CalleeSpillLoads, 0);
}

std::optional<OccupancyStep> Occupancy::nextStep() const {
  for (const OccupancyStep &Step : Steps)
    if (Step.Blocks > Blocks)
      return Step;
  return std::nullopt;
}

const char *nameOf(Verdict Outcome) {
  constexpr const char *Names[] = {"identical", "same",    "better",   "worse",
                                   "added",     "removed", "undecided"};
  return Names[static_cast<size_t>(Outcome)];
}

static bool losesTo(const Figures &One, const Figures &Other) {
  return One.warps() < Other.warps() ||
         One.Used.spillBytes() > Other.Used.spillBytes() ||
         One.Used.stackBytes() > Other.Used.stackBytes();
}

Verdict compare(const Figures &Before, const Figures &After) {
  if (After.FailedLaunches.size() != Before.FailedLaunches.size())
    return After.FailedLaunches.size() > Before.FailedLaunches.size()
               ? Verdict::Worse
               : Verdict::Better;
  if (Before.SetsRegisterCount && After.SetsRegisterCount &&
      After.Used.Registers < Before.Used.Registers)
    return Verdict::Worse;
  if (losesTo(After, Before))
    return Verdict::Worse;
  if (losesTo(Before, After))
    return Verdict::Better;
  const bool Identical = Before.Used.CodeHash == After.Used.CodeHash &&
                         Before.Used.Registers == After.Used.Registers &&
                         Before.Used.Shared == After.Used.Shared;
  return Identical ? Verdict::Identical : Verdict::Same;
}

} // namespace regtrim
