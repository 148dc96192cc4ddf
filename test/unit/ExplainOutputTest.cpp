#include "regtrim/Output/ExplainOutput.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::HasSubstr;
using testing::Not;

namespace {

Figures figuresWith(int Registers, int Shared = 0) {
  const Resources Used = {.Registers = Registers, .Shared = Shared};
  return {Used, computeOccupancy(90, Used, AssumedBlockSize)};
}

KernelReport kernelNamed(const std::string &Name, const Figures &Before) {
  KernelReport Kernel = {Name, Name + "(float*)", Name};
  Kernel.Where = {"/src/a.cu", 3};
  Kernel.Arch = "sm_90";
  Kernel.Before = Before;
  return Kernel;
}

/// Also leaves it where the browser's tests ask for it.
std::string pageOf(const Report &Result, StringRef Name) {
  std::string Page;
  raw_string_ostream Out(Page);
  printHtml(Result, Out);
  if (const char *Folder = std::getenv("REGTRIM_TEST_PAGES"))
    EXPECT_EQ(toString(replaceFile((Twine(Folder) + "/" + Name).str(), Page)),
              "");
  return Page;
}

TEST(Html, HasARowForEachOfThousandsOfKernels) {
  Report Result;
  for (int Number = 1; Number <= 2000; ++Number)
    Result.Kernels.push_back(
        kernelNamed("step<" + itostr(Number) + ">",
                    figuresWith(16 + (Number % 200), Number * 37 % 9000)));
  const std::string Page = pageOf(Result, "many.html");
  EXPECT_EQ(StringRef(Page).count("<tr data-kernel="), 2000U);
  EXPECT_THAT(Page, HasSubstr(">step&lt;2000&gt;</a>"));
  EXPECT_THAT(Page, Not(HasSubstr("step<2000>")));
  EXPECT_LT(Page.size(), 3'000'000U);
}

TEST(Html, CarriesTheReplayedCandidates) {
  auto Ran = [](double Speedup, OutputCheck::Kind Is = {}) {
    return RunResult{{Is}, Timing{100 / Speedup, 100, Speedup}};
  };
  KernelReport Kernel = kernelNamed("blend", figuresWith(96));
  Kernel.After = figuresWith(32);
  Kernel.Edits = {{{"split"}, "3 groups", Kernel.Before, *Kernel.After}};
  Kernel.CapOnly = {"__maxnreg__(64)", figuresWith(64)};
  ReplayReport &Replay = Kernel.Replay.emplace();
  Replay.Repeated = Ran(1);
  Replay.CompilerOnly = Ran(1.25);
  Replay.After = Ran(2);
  Replay.Tried = {{figuresWith(80), Ran(1.1)},
                  {figuresWith(48), Ran(1.5)},
                  {figuresWith(24), Ran(0.8)},
                  {figuresWith(40), Ran(3, OutputCheck::Kind::Differs)},
                  {figuresWith(56), {{OutputCheck::Kind::Fails}}}};
  Report Result = {Report::Command::Fix};
  Result.ReplayDevice = "a <GPU>";
  Result.Kernels = {Kernel};
  Result.Changes = {{"/src/a.cu", "one\ntwo\n", "one\nthree\n"}};
  const std::string Page = pageOf(Result, "replayed.html");
  EXPECT_THAT(Page, HasSubstr("replayed on a &lt;GPU&gt;"));
  EXPECT_EQ(StringRef(Page).count("\"rough_speedup\":"), 4U);
}

TEST(ExplainText, OpensWithAVerdictAndShortensChains) {
  KernelExplanation Kernel = {kernelNamed("sum", figuresWith(64))};
  Kernel.AtPeak = {
      .Live = 60,
      .Where = {{"/src/b.h", 4},
                {"/src/b.h", 8},
                {"/src/c.h", 2},
                {"/src/a.cu", 9},
                {"/src/run.h", 1}},
      .Values = {{.Registers = {1, 2}, .Kind = ValueKind::Address}}};
  const Explanation Result = {.Summary = {.Kernels = {Kernel.Kernel}},
                              .Kernels = {Kernel}};
  std::string Text;
  raw_string_ostream Out(Text);
  printText(Result, {}, Out);
  EXPECT_THAT(
      Text,
      HasSubstr("sum [sm_90]\n  Assuming 256 threads a block, its 64 registers "
                "limit this kernel to 50% occupancy, and 48 would reach 63%.\n"
                "  The peak is 60 live registers at b.h:4 from ... from line "
                "9, with 2 for addresses.\n"));
}

TEST(Hover, KeepsNamesAsTextAndStaysShort) {
  KernelExplanation Kernel = {kernelNamed("sum<[a](b)>", figuresWith(64))};
  Kernel.AtPeak = {.Live = 30, .Where = {{"/src/b.h", 4}, {"/src/a.cu", 9}}};
  for (int Number = 0; Number < 30; ++Number)
    Kernel.AtPeak->Values.push_back({.Registers = {Number},
                                     .Produced = {{"/src/a.cu", 5}},
                                     .Kind = ValueKind::Loaded,
                                     .Name = "*p"});
  const std::string Text = summariseInMarkdown(Kernel);
  EXPECT_THAT(Text, HasSubstr("**sum&#60;&#91;a&#93;(b)&#62;**"));
  EXPECT_THAT(Text, HasSubstr("and 48 would reach 63%"));
  EXPECT_THAT(Text, HasSubstr("Peak: 30 live at b.h:4 from line 9"));
  EXPECT_THAT(Text, HasSubstr("- 1 for &#42;p, line 5\n- and 24 more"));
}

} // namespace
