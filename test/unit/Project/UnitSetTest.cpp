// What a search is told about a variant, by the real compiler.
#include "regtrim/Measure/UnitSet.h"

#include <gmock/gmock.h>

using namespace llvm;

namespace regtrim {
namespace {

std::string kernelWithBounds(const std::string &Bounds) {
  return "__global__ void __launch_bounds__(" + Bounds + R"() k(int *p) {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  *p = 1;
})";
}

TEST(UnitSet, ANewNoteOfPtxasRulesOutAVariant) {
  const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
  cantFail(replaceFile(Folder.path("k.cu"), kernelWithBounds("384, 1")));
  const std::string File = realPath(Folder.path("k.cu"));
  const Options Common = {.FindsDatabase = false,
                          .NvccPath = REGTRIM_TEST_NVCC,
                          .Architectures = {"sm_90a"},
                          .ResourceDirectory = REGTRIM_TEST_RESOURCES};
  const auto Base = cantFail(loadCodeBase({.Paths = {File}}, Common));
  UnitSet Files(*Base, Base->Units.selected());
  cantFail(Files.readTexts());
  const Outcome Variant =
      Files.measure({Sources{{File, kernelWithBounds("384")}}}).front();
  EXPECT_TRUE(Variant.Builds);
  EXPECT_GT(Variant.Warnings, Files.Baseline.Warnings);
  EXPECT_THAT(Variant.Diagnostics, testing::HasSubstr("'setmaxnreg' ignored"));
}

} // namespace
} // namespace regtrim
