// The launch model, with no compiler.
#include "regtrim/Core/Comparison.h"
#include "regtrim/Toolchain/Occupancy.h"

#include <gmock/gmock.h>

namespace regtrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

LaunchModel launchedWith(int Threads, int DynamicShared = 0) {
  return {.Block = {BlockSize::Source::Launches, Threads, "from its launches"},
          .DynamicShared = DynamicShared,
          .Requests = {{"k.cu:9", {1, 1, 1}, {Threads, 1, 1}, DynamicShared}}};
}

std::optional<std::string> riskOf(const LaunchModel &Launch,
                                  const Resources &Before,
                                  const Resources &After) {
  return whyLaunchMayFail(Launch, figuresOf(90, Before, Launch),
                          figuresOf(90, After, Launch));
}

TEST(Launch, AVolumeDoesNotOverflow) {
  EXPECT_EQ((Extents{UINT32_MAX, UINT32_MAX, UINT32_MAX}.volume()), INT64_MAX);
  EXPECT_FALSE((Extents{4, std::nullopt, 1}.volume()));
}

TEST(Launch, SharedMemoryIsHeldToWhatTheArchitectureGrants) {
  LaunchModel Launch = launchedWith(128, 100 * 1024);
  Launch.Host.DynamicSharedLimit = 100 * 1024;
  EXPECT_THAT(figuresOf(90, {.Registers = 32}, Launch).FailedLaunches,
              IsEmpty());
  EXPECT_THAT(figuresOf(86, {.Registers = 32}, Launch).FailedLaunches,
              ElementsAre(HasSubstr("the 101376 B that a block can have")));
}

TEST(Launch, ShapesAreCheckedOnAnUnknownArchitectureToo) {
  EXPECT_THAT(figuresOf(990, {}, launchedWith(2048)).FailedLaunches,
              ElementsAre(HasSubstr("k.cu:9")));
}

TEST(Launch, AClusterMustFitItsBound) {
  LaunchModel Launch = launchedWith(128);
  Launch.Requests[0].Grid.X = 8;
  Launch.Declared = {.MostClusterBlocks = 2, .Cluster = Extents{4, 1, 1}};
  EXPECT_THAT(figuresOf(90, {}, Launch).FailedLaunches,
              ElementsAre(HasSubstr("allow 2 blocks in a cluster, not 4")));
}

TEST(Launch, StoppingALaunchIsWorseAndMendingOneIsBetter) {
  const LaunchModel Launch = launchedWith(1024, 40960);
  const Figures Starts = figuresOf(90, {.Shared = 4096}, Launch),
                Fails = figuresOf(90, {.Shared = 16384}, Launch);
  EXPECT_EQ(compare(Starts, Fails), Verdict::Worse);
  EXPECT_EQ(compare(Fails, Starts), Verdict::Better);
}

TEST(Launch, SetmaxnregKeepsItsEntryCount) {
  LaunchModel Launch = launchedWith(384);
  EXPECT_FALSE(riskOf(Launch, {.Registers = 168}, {.Registers = 80}));
  Launch.SetsRegisterCount = true;
  EXPECT_THAT(riskOf(Launch, {.Registers = 168}, {.Registers = 80}),
              Optional(HasSubstr("setmaxnreg")));
  EXPECT_TRUE(riskOf(Launch, {.Registers = 160}, {.Registers = 168}));
  EXPECT_FALSE(riskOf(Launch, {.Registers = 168}, {.Registers = 168}));
}

TEST(Launch, ACooperativeLaunchLosesNoBlockAtAnySize) {
  LaunchModel Launch = launchedWith(512);
  const Resources Before = {.Registers = 64},
                  Spilling = {.Registers = 40, .Shared = 36864};
  EXPECT_FALSE(riskOf(Launch, Before, Spilling));
  Launch.MayBeCooperative = true;
  EXPECT_TRUE(riskOf(Launch, Before, Spilling));
  EXPECT_TRUE(riskOf(Launch, {.Registers = 48}, {.Registers = 56}));
  EXPECT_FALSE(riskOf(Launch, Before, {.Registers = 40}));
}

TEST(Launch, AnUnknownSizeKeepsEveryBlockThatCouldStart) {
  LaunchModel Launch = launchedWith(128);
  EXPECT_FALSE(riskOf(Launch, {.Registers = 64}, {.Registers = 72}));
  Launch.Block.From = BlockSize::Source::SomeLaunches;
  EXPECT_THAT(riskOf(Launch, {.Registers = 64}, {.Registers = 72}),
              Optional(HasSubstr("only 896 threads, not 1024")));
  Launch.Declared.MostThreads = 512;
  EXPECT_FALSE(riskOf(Launch, {.Registers = 64}, {.Registers = 72}));
}

TEST(Launch, TheCarveOutLimitsOccupancy) {
  LaunchModel Launch = launchedWith(128);
  Launch.Host.CarveOut = 0;
  EXPECT_EQ(figuresOf(90, {.Registers = 64}, Launch).warps(), 8 * 4);
  EXPECT_EQ(figuresOf(90, {.Registers = 40, .Shared = 9216}, Launch).warps(),
            4);
}

TEST(Launch, SpareSharedMemoryCostsNoLaunchABlock) {
  auto SpareFor = [](const LaunchModel &Launch) {
    return figuresOf(90, {.Registers = 64}, Launch)
        .Resident.value()
        .SpareShared;
  };
  LaunchModel Both = launchedWith(512);
  Both.Requests.push_back(launchedWith(64).Requests[0]);
  EXPECT_LT(SpareFor(Both), SpareFor(launchedWith(512)));
  EXPECT_EQ(SpareFor(Both), SpareFor(launchedWith(64)));
}

} // namespace
} // namespace regtrim
