#include "regtrim/Replay/ReplayComparator.h"

#include "regtrim/Core/Report.h"
#include "regtrim/Recording/BlobStore.h"
#include "regtrim/Replay/Headroom.h"
#include "regtrim/Replay/ProgramTimes.h"
#include "regtrim/Replay/Statistics.h"
#include "regtrim/Replay/UsualOutput.h"
#include "regtrim/Support/Files.h"

#include <elf.h>
#include <gmock/gmock.h>
#include <random>

namespace regtrim {
namespace {

using Kind = OutputCheck::Kind;
using testing::HasSubstr;

TEST(Statistics, GivesStudentsInterval) {
  const Timing Time = estimate({{110, 100}, {120, 100}, {130, 100}}, 0.01);
  EXPECT_NEAR(Time.Speedup, 1.1972, 1e-4);
  EXPECT_NEAR(Time.Low, 0.9728, 1e-3);
  EXPECT_NEAR(Time.High, 1.4734, 1e-3);
  EXPECT_FALSE(Time.isGain());
  EXPECT_FALSE(estimate({{200, 100}}, 0).isGain());
  EXPECT_EQ(median({9, 1, 2, 4}), 3);
}

TEST(Statistics, ASteadyGainWithinTheNoiseIsNone) {
  const std::vector<TimePair> Rounds(6, {103, 100});
  EXPECT_TRUE(estimate(Rounds, 0.02).isGain());
  EXPECT_FALSE(estimate(Rounds, 0.04).isGain());
}

/// A GPU whose builds are their symbols, and whose clock jitters.
struct ToyGpu : ReplayBackend, testing::Test {
  ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  BlobStore Store{Scratch.path("recording")};
  RecordedKernel Kernel = {"kernel"};
  /// Microseconds by capture and build; 1000 otherwise.
  std::map<std::pair<std::string, std::string>, double> Times;
  ReplayReply Compared = {.ReferenceWrites = true, .MatchesRecording = true};
  std::mt19937 Random{1}; // NOLINT(bugprone-random-generator-seed)
  double Jitter = 0.002;
  int Rounds = 0;
  unsigned Padding = 0;

  ReplayReply ask(const ReplayRequest &Sent) override {
    const ReplayRequest Request = decodeRequest(encode(Sent));
    if (Request.Images.back().Symbol == "hangs")
      return {.Failed = ReplayReply::Failure::Image, .Message = "it hangs"};
    if (Request.Does == ReplayRequest::Kind::Compare)
      return decodeReply(encode(Compared));
    ++Rounds;
    ReplayReply Reply;
    for (const KernelImage &Each : Request.Images) {
      // The whole load is off by the same amount, so repeats do not help.
      const double OfLoad = std::lognormal_distribution(0.0, Jitter)(Random);
      Padding = std::max(Padding, Each.AddedDynamicShared);
      const std::string Name = Each.AddedDynamicShared ? "padded" : Each.Symbol;
      Reply.Microseconds.emplace_back(
          Request.Repeats,
          OfLoad *
              Times.try_emplace({Request.CaptureId, Name}, 1000).first->second);
    }
    return Reply;
  }

  Build build(const std::string &Symbol) const {
    const Elf64_Ehdr Header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3}};
    std::string Empty(reinterpret_cast<const char *>(&Header), sizeof Header);
    cantFail(replaceFile(Scratch.path("cubin"),
                         Empty.append(sizeof(Elf64_Shdr), '\0')));
    return {Scratch.path("cubin"), Symbol};
  }
  std::string addLaunch(uint64_t Milliseconds,
                        PageTable Written = {{0, "page"}}) {
    const Capture Launch = {.CacheConfig =
                                static_cast<int>(Kernel.Launches.size()),
                            .Buffers = {{0x1000, 64}},
                            .Written = std::move(Written)};
    return Kernel.Launches
        .emplace_back(RecordedLaunch{
            storeCapture(Store, Launch), {}, Milliseconds * 1000000})
        .CaptureId;
  }
  ReplayComparator comparator() {
    return {*this, Store, Kernel, {}, build("original"), {}};
  }
  ReplayComparator calibrated() {
    ReplayComparator Comparator = comparator();
    EXPECT_EQ(cantFail(Comparator.calibrate()).Obstacle, "");
    return Comparator;
  }
};

TEST_F(ToyGpu, NoiseIsNeverAGainButARealGainIs) {
  const std::string Id = addLaunch(1);
  Jitter = 0.02;
  Times[{Id, "faster"}] = 880;
  for (int Repeat = 0; Repeat < 20; ++Repeat) {
    ReplayComparator Comparator = calibrated();
    EXPECT_FALSE(
        cantFail(Comparator.evaluate(build("twin"), {.Thorough = true}))
            .Time->isGain());
    EXPECT_TRUE(
        cantFail(Comparator.evaluate(build("faster"), {.Thorough = true}))
            .Time->isGain());
  }
}

TEST_F(ToyGpu, ShapesCountByTheirTime) {
  Jitter = 1e-9;
  Times[{addLaunch(90), "mixed"}] = 1100;
  Times[{addLaunch(10), "mixed"}] = 500;
  EXPECT_NEAR(
      cantFail(calibrated().evaluate(build("mixed"), {.Thorough = true}))
          .Time->Speedup,
      100 / 104.0, 1e-6);
}

TEST_F(ToyGpu, TimesAClearLoserOnlyBriefly) {
  Times[{addLaunch(1), "slow"}] = 1500;
  ReplayComparator Comparator = calibrated();
  Rounds = 0;
  const RunResult Brief =
      cantFail(Comparator.evaluate(build("slow"), {.ToBeat = 1.0}));
  EXPECT_NEAR(Brief.Time->Speedup, 0.667, 0.01);
  EXPECT_EQ(Rounds, 1);
  EXPECT_FALSE(Brief.Output.isSame());
  EXPECT_FALSE(Brief.satisfies({}));
  EXPECT_TRUE(cantFail(Comparator.evaluate(build("slow"), {.ToBeat = 0.6}))
                  .Output.isSame());
}

TEST_F(ToyGpu, AHangCostsOneBuild) {
  addLaunch(1);
  ReplayComparator Comparator = calibrated();
  EXPECT_EQ(cantFail(Comparator.evaluate(build("hangs"), {})).Output.Is,
            Kind::Fails);
  EXPECT_EQ(cantFail(Comparator.evaluate(build("twin"), {})).Output.Is,
            Kind::Identical);
}

TEST_F(ToyGpu, WritingNothingIsTimedButIsNoMatch) {
  addLaunch(1, {});
  Compared.ReferenceWrites = false;
  const SelfCheck Self = cantFail(comparator().calibrate());
  EXPECT_FALSE(Self.Writes);
  EXPECT_EQ(Self.MatchesRecording, std::nullopt);
  ReplayComparator Comparator = calibrated();
  const RunResult Twin = cantFail(Comparator.evaluate(build("twin"), {}));
  EXPECT_EQ(Twin.Output.Is, Kind::Undecided);
  EXPECT_TRUE(Twin.Time);
  Compared.Differences = {{0, {3, 3, INFINITY, INFINITY}}};
  EXPECT_EQ(cantFail(Comparator.evaluate(build("stray"), {})).Output.Is,
            Kind::Differs);
}

TEST_F(ToyGpu, TheMemoryThatAGraphLeftProvesLittle) {
  addLaunch(1, {});
  EXPECT_EQ(cantFail(calibrated().evaluate(build("twin"), {})).Output.Is,
            Kind::Undecided);
  Kernel.LaunchCount = 1;
  Kernel.Nanoseconds = 5'000'000;
  EXPECT_THAT(cantFail(comparator().calibrate()).Obstacle,
              HasSubstr("far less work"));
}

TEST_F(ToyGpu, SkipsAKernelThatDoesNotMissItsWarps) {
  const std::string Id = addLaunch(1);
  LaunchShape &Shape = Kernel.Launches.front().Shape;
  Figures AsWritten = {{.Shared = 100, .CubinPath = build("").CubinPath},
                       Occupancy{.Blocks = 8, .Warps = 32}};
  auto Why = [&] {
    ReplayComparator Comparator = calibrated();
    return cantFail(
        whyUnlikelyToGain(AsWritten, Kernel, {10, 70'000, 1024}, Comparator));
  };
  Shape = {{80, 1, 1}, {128, 1, 1}};
  EXPECT_THAT(Why(), HasSubstr("too small to fill the GPU"));
  Shape.Grid[0] = 81;
  EXPECT_EQ(Why(), "");
  Shape.Grid[0] = 800;
  EXPECT_THAT(Why(), HasSubstr("as fast with 6 of its 8 blocks"));
  EXPECT_EQ(70'000 / (Padding + 1124), 6U);
  EXPECT_EQ(70'000 / (Padding + 1123), 7U);
  AsWritten.Used.SpillStores = 8;
  EXPECT_EQ(Why(), "");
  AsWritten.Used.SpillStores = 0;
  Times[{Id, "padded"}] = 1050;
  EXPECT_EQ(Why(), "");
}

TEST_F(ToyGpu, AnErraticOriginalDecidesNothing) {
  addLaunch(1);
  Compared.Differences = {{0, {3, 3, INFINITY, INFINITY}}};
  ReplayComparator Comparator = calibrated();
  EXPECT_EQ(cantFail(Comparator.evaluate(build("twin"), {})).Output.Is,
            Kind::Undecided);
  Compared.Differences[0].Region = -1;
  EXPECT_EQ(cantFail(Comparator.evaluate(build("stray"), {})).Output.Is,
            Kind::Differs);
}

TEST_F(ToyGpu, ChangedParametersEndTheJob) {
  addLaunch(1);
  Compared.Failed = ReplayReply::Failure::Arguments;
  EXPECT_THAT(toString(comparator().calibrate().takeError()),
              HasSubstr("changed since it was recorded"));
}

TEST(UsualOutput, ComparesWhatAlwaysComesAndCountsTheRest) {
  UsualOutput Usual;
  Usual.learn("PASS\n12 ms\nPASS\n");
  Usual.learn("PASS\n13 ms\nPASS\n");
  EXPECT_EQ(Usual.stableLines(), 2U);
  EXPECT_TRUE(Usual.check("PASS\n9 ms\nPASS\n").isSame());
  EXPECT_FALSE(Usual.check("PASS\n9 ms\nFAIL\n").isSame());
  EXPECT_FALSE(Usual.check("PASS\n9 ms\nmismatch at 17\nPASS\n").isSame());
}

TEST(ReplayerProcess, ACrashIsAFailedBuild) {
  ReplayerProcess Crashes({"false"});
  EXPECT_EQ(Crashes.ask({.Images = {{}}}).Failed, ReplayReply::Failure::Image);
  EXPECT_EQ(ReplayerProcess({"/no/such/program"}).ask({}).Failed,
            ReplayReply::Failure::Fatal);
}

TEST(ReplayedVerdict, TimeAndOutputOverruleTheCompilersFigures) {
  KernelReport Kernel;
  Kernel.Before = Figures{{.CodeHash = "old"}};
  Kernel.After = Figures{{.SpillStores = 8, .CodeHash = "new"}};
  auto With = [&](Kind Output, double Speedup) {
    Kernel.Replay.emplace().After =
        RunResult{{Output}, Timing{1, 1, Speedup, Speedup, Speedup, 0.01}};
    return Kernel.verdict();
  };
  EXPECT_EQ(With(Kind::Identical, 1.5), Verdict::Better);
  EXPECT_EQ(With(Kind::WithinTolerance, 1), Verdict::Same);
  EXPECT_EQ(With(Kind::Identical, 0.9), Verdict::Worse);
  EXPECT_EQ(With(Kind::Differs, 2), Verdict::Worse);
  EXPECT_EQ(With(Kind::Undecided, 2), Verdict::Undecided);
  Kernel.After->Used.SpillStores = 0;
  Kernel.Replay->After.reset();
  EXPECT_EQ(Kernel.verdict(), Verdict::Undecided);
  Kernel.After = Kernel.Before;
  EXPECT_EQ(Kernel.verdict(), Verdict::Identical);
  Kernel.After->Used.InitialData = "another table";
  EXPECT_EQ(Kernel.verdict(), Verdict::Undecided);
}

TEST(ReplayedVerdict, TheCpuDecidesWhatTheGpuCannot) {
  using Results = ResultsCheck::Verdict;
  KernelReport Kernel;
  Kernel.Before = Figures{{.CodeHash = "old"}};
  Kernel.After = Figures{{.CodeHash = "new"}};
  Kernel.Replay.emplace();
  auto With = [&](Results OnCpu) {
    Kernel.Results = {.Found = OnCpu};
    return Kernel.verdict();
  };
  EXPECT_EQ(With(Results::Same), Verdict::Same);
  EXPECT_EQ(With(Results::Differs), Verdict::Worse);
  EXPECT_EQ(With(Results::Undecided), Verdict::Undecided);
  Kernel.Replay->After = RunResult{{Kind::Undecided}, Timing{1, 2, 2, 2, 2}};
  EXPECT_EQ(With(Results::Same), Verdict::Better);
  EXPECT_EQ(With(Results::Differs), Verdict::Worse);
  EXPECT_EQ(With(Results::Contraction), Verdict::Undecided);
}

TEST(ProgramTimes, CountsOnlyTheGainsThatWereTimed) {
  const RecordReport Recorded = {.Kernels = {{"fast", "fast", 0.6, 600},
                                             {"noisy", "noisy", 0.3, 300},
                                             {"library", "library", 0.095, 95},
                                             {"minor", "minor", 0.005, 5}}};
  auto Patched = [](const char *Name, double Speedup, double Low) {
    return KernelReport{
        .Signature = Name,
        .Edits = {{{"split"}}, {{"bounds"}}},
        .Replay = ReplayReport{
            .Coverage = 0.5,
            .After = RunResult{{}, Timing{1, 1, Speedup, Low, Speedup, 0.01}}}};
  };
  Report Patch = {.Kernels = {Patched("fast", 2, 2), Patched("noisy", 2, 1)},
                  .Changes = {{}}};
  const ProgramTimes Program = predictProgramTimes(Recorded, Patch, 0.01);
  EXPECT_EQ(Program.Microseconds, 1000);
  EXPECT_EQ(Program.PredictedMicroseconds, 700);
  ASSERT_EQ(Program.Kernels.size(), 3U);
  EXPECT_EQ(Program.Kernels[0].Note, "patched with split, bounds; timed on "
                                     "launches that take 50% of its time");
  EXPECT_THAT(Program.Kernels[2].Note, HasSubstr("not among"));
  Patch.Changes.clear();
  EXPECT_EQ(predictProgramTimes(Recorded, Patch, 0.01).PredictedMicroseconds,
            1000);
}

} // namespace
} // namespace regtrim
