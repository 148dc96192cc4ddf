// Flags are read as the compiler reads them, and so is what it says.
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "regtrim/Toolchain/ResourceLog.h"
#include "regtrim/Toolchain/Scanner.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

TEST(OptionsFile, IsSplitAsNvccSplitsIt) {
  const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
  auto Parse = [&](StringRef Text) {
    cantFail(replaceFile(Folder.path("flags"), Text));
    return parseNvccFlags({"-optf", "flags"}, Folder.path(""));
  };
  const std::pair<StringRef, const char *> Cases[] = {
      {R"(-DV=\"abc\")", "-DV=abc"},   {R"(-DV='a')", "-DV='a'"},
      {R"(-DV="a\,b")", "-DV=a,b"},    {R"(-DV=a\\,b)", R"(-DV=a\,b)"},
      {R"(-DV="\"a b\"")", "-DV=a b"}, {R"(-DV=\\\"a\\\")", R"(-DV=\"a\")"}};
  for (const auto &[Text, Argument] : Cases)
    EXPECT_THAT(cantFail(Parse(Text)).Common, ElementsAre(Argument));
  EXPECT_THAT(cantFail(Parse("-I\"a b\"\r\n")).Common,
              ElementsAre("-I", "a b"));
  EXPECT_THAT(toString(Parse("-DV=\"a").takeError()), HasSubstr("stray quote"));
}

TEST(ApproximateMath, IsSeenInEverySpelling) {
  const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
  const std::string File = Folder.path("k.cu");
  cantFail(replaceFile(File, ""));
  const Cache None("");
  ToolAnswers Tools(None);
  CudaCompiler Compiler = cantFail(findNvcc(REGTRIM_TEST_NVCC, Tools));
  Scanner Scans(None);
  const std::pair<std::vector<std::string>, bool> Cases[] = {
      {{"-prec-sqrt=false"}, true},
      {{"--prec-div", "false"}, true},
      {{"-ftz=false", "--ftz=true"}, true},
      {{"-use_fast_math", "-ftz=false", "-prec-div=true", "-prec-sqrt=true"},
       true},
      {{"-Xcicc", "-fast-math"}, true},
      {{"-prec-sqrt=false", "--prec-sqrt=true", "-Xcompiler=-ffast-math"},
       false}};
  for (const auto &[Flags, IsApproximate] : Cases) {
    Compiler.Flags = cantFail(parseNvccFlags(Flags));
    EXPECT_EQ(cantFail(Scans.scan({Compiler, File, File,
                                   Architecture::named("sm_80")}))
                  .FastMath,
              IsApproximate)
        << Flags.front();
  }
}

TEST(ResourceLog, GivesASharedCalleeToThoseThatReachIt) {
  FunctionTable Functions = {{"calls", {.Callees = {"outer"}}},
                             {"outer", {.Callees = {"inner", "outer"}}},
                             {"inner", {}},
                             {"plain", {}}};
  const KernelTable Kernels = parsePtxasLog(R"(
ptxas info    : Function properties for inner
    16 bytes stack frame, 4 bytes spill stores, 8 bytes spill loads
ptxas info    : Compiling entry function 'plain' for 'sm_90'
ptxas info    : Used 8 registers
ptxas info    : Function properties for outer
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Compiling entry function 'calls' for 'sm_90'
ptxas info    : Used 24 registers
)",
                                            false, Functions);
  EXPECT_EQ(Kernels.at("plain").stackBytes(), 0);
  EXPECT_EQ(Kernels.at("plain").spillBytes(), 0);
  EXPECT_EQ(Kernels.at("calls").stackBytes(), 24);
  EXPECT_EQ(Kernels.at("calls").spillBytes(), 20);
}

TEST(Cache, ForgetsAnEntryThatIsDamaged) {
  const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
  const Cache Results(Folder.path("cache"));
  Results.store("key", "40 registers\n");
  ASSERT_EQ(Results.load("key"), "40 registers\n");
  const std::string File = Folder.path("cache/llvmcache-key");
  const std::string Entry = cantFail(readFile(File));
  std::string Changed = Entry;
  Changed[Changed.rfind("40")] = '2';
  for (const std::string &Damaged :
       {Changed, Entry.substr(0, Entry.size() - 1), std::string()}) {
    cantFail(replaceFile(File, Damaged));
    EXPECT_EQ(Results.load("key"), std::nullopt);
  }
  cantFail(replaceFile(Folder.path("cache/llvmcache-other"), Entry));
  EXPECT_EQ(Results.load("other"), std::nullopt);
}

} // namespace
