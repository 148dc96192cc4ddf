// What the reports say of a kernel's limits, and of spills that are accepted.
#include "regtrim/Core/FigureText.h"

#include "GateSamples.h"
#include "regtrim/Core/ShortName.h"

#include <gmock/gmock.h>

namespace regtrim {
namespace {

using testing::HasSubstr;

LaunchModel launchOf(int Threads) {
  return {.Block = {BlockSize::Source::Launches, Threads}, .Requests = {{}}};
}

std::string limitOf(const Resources &Used, int Threads) {
  const LaunchModel Launch = launchOf(Threads);
  return describeLimit(figuresOf(90, Used, Launch), Launch.Block);
}

TEST(FigureText, BlamesRegistersOnlyWhereFewerWouldHelp) {
  EXPECT_EQ(limitOf({.Registers = 64}, 128),
            "registers; 8 fewer (56 registers) would reach 56%");
  EXPECT_EQ(limitOf({.Registers = 32}, 128), "nothing: its occupancy is full");
  EXPECT_THAT(limitOf({.Registers = 64}, 32),
              testing::StartsWith("its small blocks"));
  EXPECT_THAT(limitOf({.Registers = 40}, 768),
              testing::StartsWith("its block size"));
  EXPECT_THAT(limitOf({.Registers = 64, .SpillStores = 8}, 128),
              HasSubstr("already spills at 64"));
}

TEST(FigureText, BlamesABoundOnlyIfItHoldsTheKernelDown) {
  auto CauseWith = [](int Bound, int Threads, const Resources &Used) {
    LaunchModel Launch = launchOf(Threads);
    Launch.Declared.MostThreads = Bound;
    return describeLooseBound(Launch, figuresOf(90, Used, Launch));
  };
  EXPECT_EQ(CauseWith(1024, 512, {.Registers = 64, .SpillStores = 8}),
            "__launch_bounds__(1024) holds it to 64 registers, but its only "
            "launch has 512 threads, for which __launch_bounds__(512) would "
            "allow 128");
  EXPECT_THAT(CauseWith(384, 64, {.Registers = 168, .SpillStores = 8}),
              HasSubstr("would allow 255"));
  EXPECT_EQ(CauseWith(1024, 512, {.Registers = 64}), "");
  EXPECT_EQ(CauseWith(1024, 1024, {.Registers = 64, .SpillStores = 8}), "");
  EXPECT_EQ(CauseWith(256, 128, {.Registers = 255, .SpillStores = 8}), "");
}

TEST(MaxSpill, AcceptsSpillsAndOnlyTheStackThatTheyTake) {
  auto Change = [](int Spills, int Stack, int MaxSpill) {
    return compare(*samples::kernelOf({"k", 72}).Before,
                   *samples::kernelOf({"k", 64, Spills, Stack}).Before,
                   MaxSpill);
  };
  EXPECT_EQ(Change(4, 8, 0), Verdict::Worse);
  EXPECT_EQ(Change(4, 8, 4), Verdict::Better);
  EXPECT_EQ(Change(8, 8, 4), Verdict::Worse);
  EXPECT_EQ(Change(4, 104, 200), Verdict::Worse);
  EXPECT_EQ(Change(0, 8, 200), Verdict::Worse);
}

TEST(MaxSpill, IsALimitThatAGateCannotCreepPast) {
  auto Status = [](const samples::Sketch &Old, const samples::Sketch &New) {
    Report Measured = samples::reportOf({New});
    Measured.Kernels[0].MaxSpill = 16;
    return evaluateGate(Measured, samples::policyOf({Old})).status();
  };
  using enum GateReport::Status;
  EXPECT_EQ(Status({"k", 64}, {"k", 64, 16, 16}), Passed);
  EXPECT_EQ(Status({"k", 64, 16, 16}, {"k", 64, 20, 24}), Failed);
  EXPECT_EQ(Status({"k", 64}, {"k", 72, 16, 16}), Failed);
}

TEST(ShortName, CutsTheInnermostArgumentsOfALongName) {
  const std::string Long(100, 'x');
  EXPECT_EQ(shortName("sum<pair<int, float>>"), "sum<pair<int, float>>");
  EXPECT_EQ(shortName("run<For<Body<" + Long + ">, 4>>"),
            "run<For<Body<...>, 4>>");
  EXPECT_EQ(shortName("run<" + Long + ">"), "run<...>");
  EXPECT_EQ(shortName("run<&operator<, " + Long + ">"),
            "run<&operator<, " + Long + ">");
}

} // namespace
} // namespace regtrim
