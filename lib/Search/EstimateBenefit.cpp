// The model behind a search without a timing. tools/benchmark/fit_estimate.py
// sets it against replays.
#include "EstimateBenefit.h"

#include <cmath>

namespace regtrim {
namespace {

/// An access to local or shared memory costs as much as so many instructions.
constexpr int ScratchWeight = 3;
/// One to global memory takes the time of 4 from L1 cache, and of 40 from DRAM.
/// Where accesses are counted, local memory is told apart and weighed likewise.
constexpr int GlobalWeight = 12;

/// By what factors a build does more than another.
struct Growth {
  double Instructions, Loads, LoadWaits;
};

double ratio(double After, double Before) { return (After + 1) / (Before + 1); }

Growth growthOf(const StaticWork &Old, const StaticWork &New) {
  return {.Instructions =
              ratio(New.Instructions + (ScratchWeight * New.ScratchAccesses),
                    Old.Instructions + (ScratchWeight * Old.ScratchAccesses)),
          .Loads = ratio(New.Loads, Old.Loads),
          .LoadWaits = ratio(New.LoadWaits, Old.LoadWaits)};
}

double waitsForALoad(const StaticWork &Code) {
  return std::max(1.0 * Code.LoadWaits, 1.0) / std::max(Code.Loads, 1);
}

double worthOfWarps(const Figures &Kernel) {
  if (!Kernel.warps())
    return 1;
  const double Share = Kernel.Resident->fraction() / EnoughOccupancy;
  return std::pow(Share, Share < 1 ? 1.2 : 0.1);
}

/// Shared memory comes out of the L1 cache. A little is not missed.
double costOfLostCache(const Figures &Before, const Figures &After) {
  constexpr double HalvesTheSpeed = 80 * 1024;
  const int Blocks = After.Resident ? After.Resident->Blocks : 0;
  const int Added = After.Used.Shared + After.Used.AddedDynamicShared -
                    Before.Used.Shared - Before.Used.AddedDynamicShared;
  const int Taken = Blocks * std::max(0, Added);
  return 1 + std::pow(Taken / HalvesTheSpeed, 2);
}

double costOf(const Growth &More, const Figures &Before, const Figures &After) {
  return More.Instructions * std::max(1.0, More.LoadWaits) *
         std::sqrt(std::max(1.0, More.Loads)) * costOfLostCache(Before, After);
}

} // namespace

// Below a quarter of the warps, timings rose with the estimate to the power of
// 0.80. From there on the power was 0.14.
double weightOfPrice(const Figures &Before) {
  constexpr double ScarceOccupancy = 0.25, RatioOfPowers = 6;
  const bool GainsLittle =
      Before.Resident && Before.Resident->fraction() >= ScarceOccupancy &&
      !Before.Used.spillBytes() && !Before.Used.stackBytes() &&
      Before.FailedLaunches.empty();
  return GainsLittle ? RatioOfPowers : 1;
}

double estimatedBenefit(const Figures &Before, const Figures &After) {
  const StaticWork &New = After.Used.Work, &Old = Before.Used.Work;
  double Cost = costOf(growthOf(Old, New), Before, After);
  // Much less code is a loop that is no longer unrolled. Then the counts do not
  // compare, and such builds mostly lost.
  constexpr double LeastCode = 0.9, UnknownCost = 3;
  if (ratio(New.Instructions - New.ScratchAccesses,
            Old.Instructions - Old.ScratchAccesses) < LeastCode)
    Cost = std::max(Cost, UnknownCost);
  return worthOfWarps(After) / worthOfWarps(Before) / Cost;
}

double countedBenefit(const Figures &Before, const Figures &After,
                      const Figures &Counted,
                      const ResultsCheck::ExecutedCounts &Executed) {
  auto InstructionsOf = [](const ResultsCheck::Counts &Did) {
    return static_cast<double>(
        Did.Instructions +
        (GlobalWeight * (Did.GlobalAccesses + Did.LocalAccesses)) +
        (ScratchWeight * Did.SharedAccesses));
  };
  Growth More = growthOf(Counted.Used.Work, After.Used.Work);
  More.Instructions *=
      ratio(InstructionsOf(Executed.After), InstructionsOf(Executed.Before));
  More.Loads *= ratio(static_cast<double>(Executed.After.GlobalAccesses),
                      static_cast<double>(Executed.Before.GlobalAccesses));
  // The CPU does not wait. The code shows how many loads share a wait.
  More.LoadWaits = More.Loads * waitsForALoad(After.Used.Work) /
                   waitsForALoad(Before.Used.Work);
  return worthOfWarps(After) / worthOfWarps(Before) /
         costOf(More, Before, After);
}

} // namespace regtrim
