#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Toolchain/CompileFlags.h"
#include "regtrim/Toolchain/MachineCode.h"
#include "regtrim/Toolchain/Occupancy.h"
#include "regtrim/Toolchain/Ptx.h"
#include "regtrim/Toolchain/ResourceLog.h"
#include "regtrim/Toolchain/Unit.h"

#include <gmock/gmock.h>

namespace regtrim {
namespace {

using testing::ElementsAre;

TEST(NvccFlags, DropsOutputsAndKeepsWhatOnlyLooksLikeThem) {
  const CompileFlags Flags = llvm::cantFail(
      parseNvccFlags({"-c", "-o", "x.o", "-Xptxas", "-v", "-Xcompiler=-MD",
                      "-MD", "-MF", "x.d", "-DA=1", "-dc", "-gencode",
                      "arch=compute_80,code=sm_80", "--pre-include=a.h,b.h"}));
  EXPECT_THAT(Flags.Common,
              ElementsAre("-Xptxas", "-v", "-Xcompiler", "-MD", "-DA=1"));
  EXPECT_THAT(Flags.Architecture,
              ElementsAre("-gencode", "arch=compute_80,code=sm_80"));
  EXPECT_THAT(Flags.PreIncludes, ElementsAre("a.h", "b.h"));
  EXPECT_TRUE(Flags.Relocatable);
}

TEST(NvccFlags, NamesAFlagWithoutItsValue) {
  EXPECT_EQ(llvm::toString(parseNvccFlags({"-arch"}).takeError()),
            "the nvcc flag '-arch' needs a value");
}

TEST(Dependencies, KeepSpacesInNames) {
  EXPECT_THAT(
      parseDependencies("k.o : a\\ b/k.cu \\\n    /usr/x.h \\\n    y.h\n"),
      ElementsAre("a b/k.cu", "/usr/x.h", "y.h"));
}

constexpr llvm::StringLiteral PtxasLog = R"(k.cu(3): warning #177-D: unused
ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Function properties for k
    16 bytes stack frame, -4 bytes spill stores, 8 bytes spill loads
ptxas info    : Used 40 registers, used 1 barriers, 160 bytes cumulative stack size, 400 bytes smem
ptxas info    : Function properties for helper
    0 bytes stack frame, 12 bytes spill stores, 20 bytes spill loads
ptxas warning : Value of threads per SM for entry k is out of range
)";

TEST(ResourceLog, KeepsACalleesSpillsApart) {
  FunctionTable None;
  const Resources Used = parsePtxasLog(PtxasLog, false, None).at("k");
  EXPECT_EQ(Used.Registers, 40);
  EXPECT_EQ(Used.Stack, 16);
  EXPECT_EQ(Used.SpillStores, -4);
  EXPECT_EQ(Used.Shared, 400);
  EXPECT_EQ(Used.CalleeSpillStores, 12);
  EXPECT_EQ(Used.spillBytes(), 8 + 12 + 20);
  EXPECT_EQ(countWarnings(diagnosticsIn(PtxasLog)), 2U);
}

TEST(ResourceLog, TheLinkSettlesRelocatableCode) {
  FunctionTable None;
  KernelTable Kernels = parsePtxasLog(PtxasLog, true, None);
  EXPECT_TRUE(Kernels["k"].Provisional);
  applyNvlinkLog("nvlink info    : Function properties for 'k':\n"
                 "nvlink info    : used 254 registers, used 16 barriers, 168 "
                 "stack, 1424 bytes smem, 536 bytes cmem[0], 0 bytes lmem\n",
                 90, None, Kernels);
  EXPECT_FALSE(Kernels["k"].Provisional);
  EXPECT_EQ(Kernels["k"].Registers, 254);
  EXPECT_EQ(Kernels["k"].Barriers, 16);
  EXPECT_EQ(Kernels["k"].stackBytes(), 168);
  EXPECT_EQ(Kernels["k"].Shared, 400);
}

TEST(Symbol, ForgetsWhatDependsOnTheFile) {
  const KernelName Name = demangleKernel(
      "__nv_static_24__bd8ccf0a_4_s_cu__Z1gPfi__ZN35_GLOBAL__N__bd8ccf0a_4_s_"
      "cu__Z1gPfi2anIiEEvPT_");
  EXPECT_EQ(Name.Bare, "an");
  EXPECT_EQ(stableName("_ZN14_INTERNAL_a_cu4cuda3seqE"), "cuda::seq");
  EXPECT_EQ(demangleKernel("_ZN14_INTERNAL_a_cu4stepEv").Qualified, "step");
  EXPECT_EQ(Name.Signature, "(anonymous namespace)::an<int>(int*)");
}

Occupancy occupancyOf(int Level, int Registers, int Threads, int Shared = 0) {
  return computeOccupancy(Level, {.Registers = Registers, .Shared = Shared},
                          Threads)
      .value();
}

TEST(Occupancy, ChangesOnlyAtTheKnownSteps) {
  std::vector<int> Steps;
  for (const OccupancyStep &Step : occupancyOf(90, 255, 128).Steps)
    Steps.push_back(Step.Registers);
  EXPECT_THAT(Steps,
              ElementsAre(255, 168, 128, 96, 80, 72, 64, 56, 48, 40, 32));
}

TEST(Occupancy, DependsOnTheArchitecture) {
  EXPECT_EQ(occupancyOf(75, 64, 128).fraction(), 1.0);
  EXPECT_EQ(occupancyOf(86, 40, 128).fraction(), 1.0);
  EXPECT_EQ(occupancyOf(90, 64, 128).fraction(), 0.5);
  EXPECT_FALSE(computeOccupancy(990, {.Registers = 32}, 128));
}

TEST(Occupancy, OffersNoStepThatSharedMemoryForbids) {
  const Occupancy Resident = occupancyOf(90, 64, 128, 40000);
  EXPECT_THAT(Resident.LimitedBy, ElementsAre("shared memory"));
  EXPECT_FALSE(Resident.nextStep());
}

TEST(Occupancy, SpareSharedMemoryIsAllThatCostsNoBlock) {
  const Occupancy Resident = occupancyOf(90, 64, 128);
  EXPECT_EQ(occupancyOf(90, 64, 128, Resident.SpareShared).Blocks,
            Resident.Blocks);
  EXPECT_LT(occupancyOf(90, 64, 128, Resident.SpareShared + 1).Blocks,
            Resident.Blocks);
}

TEST(Occupancy, KnowsWhenABlockCannotStart) {
  const Occupancy Resident = occupancyOf(90, 128, 1024);
  EXPECT_EQ(Resident.Blocks, 0);
  EXPECT_EQ(Resident.LargestBlock, 512);
  EXPECT_EQ(Resident.nextStep().value().Registers, 64);
}

TEST(MachineCode, CountsWaitsForLoadsThatDoNotOverlap) {
  auto Instruction = [](uint64_t Opcode, uint64_t Signals, uint64_t WaitMask) {
    const uint64_t Words[] = {Opcode, (Signals << 46) | (WaitMask << 52)};
    return std::string(reinterpret_cast<const char *>(Words), sizeof Words);
  };
  const std::string Load = Instruction(0x981, 2, 0),
                    Use = Instruction(0x221, 7, 1 << 2),
                    Spill = Instruction(0x387, 7, 0),
                    Padding = Instruction(0x918, 7, 0);
  StaticWork Together, InTurn, Foreign;
  countWork(Load + Load + Use + Use + Spill + Padding, Together);
  countWork(Load + Use + Load + Use + Padding, InTurn);
  countWork(Load + Use, Foreign);
  EXPECT_THAT(Together, testing::FieldsAre(5, 2, 1, 1));
  EXPECT_THAT(InTurn, testing::FieldsAre(4, 2, 2, 0));
  EXPECT_THAT(Foreign, testing::FieldsAre(2, 0, 0, 0));
}

TEST(Ptx, KeepsOneKernelAndReplacesItsCap) {
  const char *Module = R"(.func helper()
{
}
.extern .entry declared(
)
;
.entry other(
)
{
{ // A brace in a comment: }
}
}
.visible .entry wanted(
.param .u64 p
)
.maxnreg 72
{
.pragma "enable_smem_spilling";
ret;
}
.const .b8 after[4];)";
  EXPECT_EQ(*onlyKernels(Module, {"wanted"},
                         CapDirectives{.Threads = 128, .MinBlocks = 12}),
            R"(.func helper()
{
}
.extern .entry declared(
)
;
.visible .entry wanted(
.param .u64 p
)
.maxntid 128, 1, 1
.minnctapersm 12
{
ret;
}
.const .b8 after[4];
)");
  EXPECT_THAT(
      *onlyKernels(Module, {"other"},
                   CapDirectives{.Registers = 40, .SpillsToShared = true}),
      testing::HasSubstr(
          ".maxnreg 40\n{\n.pragma \"enable_smem_spilling\";\n{ //"));
  EXPECT_FALSE(onlyKernels(Module, {"declared"}, CapDirectives{}));
}

} // namespace
} // namespace regtrim
