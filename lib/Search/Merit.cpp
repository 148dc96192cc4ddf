// The constants were fitted to replayed times; docs/search.md says how.
#include "Merit.h"

#include <algorithm>
#include <cmath>

namespace regtrim {

static constexpr double EnoughOccupancy = 0.625;

bool hasEnoughWarps(const Figures &Kernel) {
  return Kernel.Resident && Kernel.Resident->fraction() >= EnoughOccupancy;
}

static double worthOfWarps(const Figures &Kernel) {
  if (!Kernel.warps())
    return 1;
  const double Share = Kernel.Resident->fraction() / EnoughOccupancy;
  return std::pow(Share, Share < 1 ? 1.2 : 0.1);
}

static double growth(int After, int Before) {
  return (After + 1.0) / (Before + 1.0);
}

/// Shared memory comes out of the L1 cache. A little is not missed.
static double costOfLostCache(const Figures &After, const Figures &Before) {
  constexpr double HalvesTheSpeed = 80 * 1024;
  const int Blocks = After.Resident ? After.Resident->Blocks : 0;
  const int Added = After.Used.Shared + After.Used.AddedDynamicShared -
                    Before.Used.Shared - Before.Used.AddedDynamicShared;
  const int Taken = Blocks * std::max(0, Added);
  return 1 + std::pow(Taken / HalvesTheSpeed, 2);
}

double meritOf(const Figures &After, const Figures &Before) {
  const StaticWork &New = After.Used.Work, &Old = Before.Used.Work;
  constexpr int ScratchWeight = 3;
  double Cost =
      growth(New.Instructions + (ScratchWeight * New.ScratchAccesses),
             Old.Instructions + (ScratchWeight * Old.ScratchAccesses));
  Cost *= std::max(1.0, growth(New.LoadWaits, Old.LoadWaits));
  Cost *= std::sqrt(std::max(1.0, growth(New.Loads, Old.Loads)));
  Cost *= costOfLostCache(After, Before);
  // Much less code is a loop that is no longer unrolled. Then the counts do not
  // compare, and such builds mostly lost.
  constexpr double LeastCode = 0.9, UnknownCost = 3;
  if (growth(New.Instructions - New.ScratchAccesses,
             Old.Instructions - Old.ScratchAccesses) < LeastCode)
    Cost = std::max(Cost, UnknownCost);
  return worthOfWarps(After) / worthOfWarps(Before) / Cost;
}

} // namespace regtrim
