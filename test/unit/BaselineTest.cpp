#include "GateSamples.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using namespace regtrim::samples;
using testing::HasSubstr;

namespace {

std::string sample() {
  return cantFail(readFile(REGTRIM_TEST_DIR "/gate/Inputs/baseline-v1.json"));
}

std::string edited(StringRef From, StringRef To) {
  const std::string Text = sample();
  return join(split(Text, From), To);
}

TEST(Baseline, VersionOneAlwaysOpens) {
  const Baseline Stored = cantFail(parseBaseline(sample(), "b.json", "/p"));
  EXPECT_THAT(Stored.Compilers, testing::ElementsAre("nvcc 12.9.86"));
  ASSERT_EQ(Stored.Kernels.size(), 3U);
  EXPECT_EQ(Stored.Kernels[0], (KernelRecord{"/p/include/flux.cuh",
                                             "solver::flux<double, 3>",
                                             "(double const*, double*)",
                                             "sm_90",
                                             "CMakeFiles/fast.dir/main.cu.o",
                                             {.Registers = 64,
                                              .SpillBytes = 24,
                                              .StackBytes = 16,
                                              .Shared = 1024,
                                              .Threads = 128,
                                              .ThreadsKnown = true,
                                              .Warps = 32,
                                              .MaxWarps = 64}}));
  EXPECT_TRUE(Stored.Kernels[1].Used.Provisional);
  EXPECT_FALSE(Stored.Kernels[2].Used.ThreadsKnown);
}

TEST(Baseline, TextDependsOnNeitherOrderNorCheckout) {
  Baseline Stored = cantFail(parseBaseline(sample(), "b.json", "/elsewhere"));
  std::ranges::reverse(Stored.Kernels);
  EXPECT_EQ(printBaseline(Stored, "/elsewhere"), sample());
}

TEST(Baseline, ReadsWhatWindowsSaves) {
  EXPECT_EQ(
      cantFail(parseBaseline("\xEF\xBB\xBF" + edited("\n", "\r\n"), "b", "/p"))
          .Kernels,
      cantFail(parseBaseline(sample(), "b", "/p")).Kernels);
}

TEST(Baseline, RefusesWhatItCannotTrust) {
  const std::tuple<std::string, StringRef, bool> Cases[] = {
      {"", "is not JSON", true},
      {sample().substr(0, 200), "is not JSON", true},
      {edited("\n  ]\n", "\n<<<<<<< HEAD\n"), "has a merge conflict", true},
      {edited("\"warps\"", "\"wraps\""), "kernels[0].warps", true},
      {edited(": 24,", ": 4294967296,"), "out of range", true},
      {edited(": 24,", ": \"24\","), "expected integer", true},
      {edited("\"version\": 1", "\"version\": 2"), "needs a later regtrim",
       false},
      {R"({"version": 1, "kernels": []})", "is not a baseline", false},
      {std::string(1'000'000, '['), "nested too deeply", false},
      {"[]", "is not a baseline", false},
      {"__global__ void k() {}", "is not JSON", false}};
  for (const auto &[Text, Message, MayBeOverwritten] : Cases) {
    EXPECT_THAT(toString(parseBaseline(Text, "b.json", "/p").takeError()),
                HasSubstr(Message.str()));
    EXPECT_EQ(isDamagedBaseline(Text), MayBeOverwritten) << Message.str();
  }
}

} // namespace
