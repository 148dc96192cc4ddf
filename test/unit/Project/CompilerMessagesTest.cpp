// The warnings and notes of ptxas and nvlink, from the log to the gate.
#include "regtrim/Toolchain/CompilerMessages.h"

#include "GateSamples.h"
#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim::samples;

namespace regtrim {
namespace {

constexpr StringLiteral Log =
    R"(ptxas warning : Value of threads per SM for entry _Z1aPi is out of range. .minnctapersm will be ignored
ptxas /tmp/k.ptx, line 4; warning : Advisory: 'multicast' is slow
ptxas info    : Overriding maximum register limit 256 for '_Z1aPi' with  24 of maxrregcount option
ptxas info    : (C7519) warpgroup.arrive is injected in around line 137 by compiler to allow use of registers in GMMA in function '_Z1cPi'
ptxas info    : (C7519) warpgroup.arrive is injected in around line 143 by compiler to allow use of registers in GMMA in function '_Z1cPi'
ptxas info    : (C7510) Potential Performance Loss: wgmma.mma_async instructions are serialized due to ill formed pipeline stage in the function '_Z1fi'
ptxas info    : (C7508) Potential Performance Loss: 'setmaxnreg' ignored; unable to determine register count at entry.
ptxas info    : Compiling entry function '_Z1cPi' for 'sm_90a'
ptxas info    : Function properties for _Z1fi
ptxas info    : Used 28 registers, used 0 barriers
nvlink warning : Stack size for entry function '_Z1bPi' cannot be statically determined
nvlink warning : SM Arch ('sm_90a') not found in '/tmp/unit.cubin'
)";

std::string kindsOf(const Resources &Used) {
  return join(map_range(Used.Messages, std::mem_fn(&CompilerMessage::Kind)),
              " | ");
}

TEST(CompilerMessages, GoToTheKernelsThatTheyAreAbout) {
  KernelTable Kernels = {{"_Z1aPi", {}}, {"_Z1bPi", {}}, {"_Z1cPi", {}}};
  addMessages(Log,
              {.Functions = {},
               .Ptx = ".entry _Z1aPi(\n}\n.visible .entry _Z1bPi(\ncp;\n"
                      ".entry _Z1cPi(\n",
               .KeepSetmaxnreg = {"_Z1bPi", "_Z1cPi"}},
              Kernels);
  EXPECT_EQ(kindsOf(Kernels["_Z1aPi"]),
            "Value of threads per SM for entry is out of range. .minnctapersm "
            "will be ignored | setmaxnreg ignored");
  EXPECT_EQ(kindsOf(Kernels["_Z1bPi"]),
            "Advisory: multicast is slow | Stack size for entry function "
            "cannot be statically determined");
  EXPECT_EQ(kindsOf(Kernels["_Z1cPi"]),
            "warpgroup.arrive is injected by compiler | wgmma.mma_async "
            "instructions are serialized");
  EXPECT_EQ(Kernels["_Z1bPi"].Messages.back().inFull(),
            "nvlink warning: Stack size for entry function 'b' cannot be "
            "statically determined");
}

Report reportWith(std::vector<CompilerMessage> Messages) {
  Report Result = reportOf({{.Name = "k", .Identity = {.Body = "1"}}});
  Result.Kernels[0].Before->Used.Messages = std::move(Messages);
  return Result;
}

std::string rulesAgainst(const Baseline &Earlier, const Report &Now) {
  const Baseline Stored =
      cantFail(parseBaseline(printBaseline(Earlier, "/p"), "b", "/p"));
  const GateReport Gate = evaluateGate(Now, {Stored, "/p/b"});
  std::string Text = nameOf(Gate.status());
  for (const Finding &Each : Gate.Findings)
    Text += " " + infoOf(Each.Broken).Name.str();
  return Text;
}

TEST(CompilerMessages, FailTheGateOnlyWhenNew) {
  const Report Clean = reportWith({}),
               Serial = reportWith({{"ptxas note", "serialized: a", "serial"}}),
               Reworded =
                   reportWith({{"ptxas note", "serialized: b", "serial"}}),
               Other = reportWith({{"ptxas warning", "ignored", "ignored"}});
  EXPECT_EQ(rulesAgainst(baselineOf(Clean), Serial), "failed compiler-warning");
  EXPECT_EQ(rulesAgainst(baselineOf(Serial), Other), "failed compiler-warning");
  EXPECT_EQ(rulesAgainst(baselineOf(Serial), Reworded), "passed known-warning");
  EXPECT_EQ(rulesAgainst(baselineOf(Serial), Clean), "passed");
  Baseline FirstRelease = baselineOf(Clean);
  FirstRelease.Kernels[0].Identity = {};
  EXPECT_EQ(rulesAgainst(FirstRelease, Serial), "passed known-warning");
  EXPECT_EQ(compare(*Clean.Kernels[0].Before, *Serial.Kernels[0].Before),
            Verdict::Worse);
}

} // namespace
} // namespace regtrim
