// Listings that the installed ptxas cannot be made to print.
#include "regtrim/Explain/Explainer.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

/// An instruction and its marks from R0 on, or a label and no marks.
using Row = std::pair<StringRef, StringRef>;

/// Each instruction comes from a line of its own, counted from 1.
KernelExplanation explainRows(ArrayRef<Row> Rows, int SpillStores = 0) {
  Disassembly Printed = {".type k,@function\nk:\n",
                         "// | GPR |\n// | # 01234567 |\n"};
  unsigned Count = 0;
  for (const auto &[Text, Marks] : Rows) {
    if (Text.ends_with(":")) {
      Printed.WithLines += Text.str() + "\n";
      continue;
    }
    const std::string Line = formatv("/*{0:x-4}*/ {1} ;", 16 * Count++, Text);
    Printed.WithLines +=
        formatv("//## File \"a.cu\", line {0}\n{1}\n", Count, Line);
    Printed.WithRanges += formatv("{0} // | 0 {1} |\n", Line, Marks);
  }
  KernelExplanation Kernel;
  Kernel.WithLineInfo.SpillStores = SpillStores;
  explainCode({KernelSource(),
               {{"k", /*LocalBytes=*/8}},
               &Printed,
               [](StringRef File) { return File.str(); }},
              Kernel);
  return Kernel;
}

std::vector<int> countsOf(const KernelExplanation &Kernel) {
  std::vector<int> Counts;
  Counts.reserve(Kernel.Instructions.size());
  for (const MachineInstruction &Each : Kernel.Instructions)
    Counts.push_back(Each.Live);
  return Counts;
}

TEST(Explainer, TellsUnmarkedSpillsFromVariables) {
  const KernelExplanation Kernel = explainRows({{"LDC R1, c[0x0][0x28]", " ^"},
                                                {"CS2R R2, SRZ", " :^^"},
                                                {"STL [R1+0x4], R2", " vv:"},
                                                {"STL.64 [R1+0x8], R2", " vvv"},
                                                {"LDL R0, [R1+0xc]", "^v"},
                                                {"EXIT", " :"}},
                                               /*SpillStores=*/8);
  EXPECT_TRUE(Kernel.SpillsAreInferred);
  EXPECT_EQ(Kernel.lineAt({"a.cu", 3})->SpillStores, 0);
  EXPECT_EQ(Kernel.lineAt({"a.cu", 4})->SpillStores, 8);
  EXPECT_EQ(Kernel.lineAt({"a.cu", 5})->SpillLoads, 4);
}

TEST(Explainer, FollowsEachTargetOfAJumpTable) {
  EXPECT_THAT(countsOf(explainRows(
                  {{"LDC R1, c[0x0][0x28]", " ^"},
                   {"MOV R2, 0x1", " :^"},
                   {"MOV R3, 0x2", " ::^"},
                   {"BRX UR4 (*\"BRANCH_TARGETS .L_x_0,.L_x_1\"*)", " :::"},
                   {".L_x_0:", ""},
                   {"STS [RZ], R2", " :v"},
                   {"EXIT", " :"},
                   {".L_x_1:", ""},
                   {"STS [RZ], R3", " : v"},
                   {"EXIT", " :"}})),
              ElementsAre(1, 2, 3, 3, 2, 1, 2, 1));
}

TEST(Explainer, AWriteUnderAPredicateEndsOnlyWhatThatPredicateReads) {
  auto CountBeforeWrite = [](StringRef Read) {
    return countsOf(explainRows({{"LDC R1, c[0x0][0x28]", " ^"},
                                 {"MOV R2, 0x1", " :^"},
                                 {"NOP", " ::"},
                                 {"@P0 MOV R2, 0x2", " :^"},
                                 {Read, " :v"},
                                 {"EXIT", " :"}}))[2];
  };
  EXPECT_EQ(CountBeforeWrite("@P0 STS [RZ], R2"), 1);
  EXPECT_EQ(CountBeforeWrite("@!P0 STS [RZ], R2"), 2);
  EXPECT_EQ(CountBeforeWrite("@P1 STS [RZ], R2"), 2);
  EXPECT_EQ(CountBeforeWrite("STS [RZ], R2"), 2);
}

TEST(Explainer, GivesNoFiguresForCodeThatItCannotFollow) {
  const KernelExplanation Kernel =
      explainRows({{"BRA `(.L_x_9)", " :"}, {"EXIT", " :"}});
  EXPECT_FALSE(Kernel.AtPeak);
  EXPECT_THAT(Kernel.WhyNoLiveRanges, HasSubstr("cannot follow 'BRA"));
}

} // namespace
