#include "regtrim/Frontend/FileScan.h"
#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Progress.h"
#include "regtrim/Toolchain/Database.h"
#include "regtrim/Toolchain/Nvcc.h"

#include <gmock/gmock.h>

namespace regtrim {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Database, SplitsACommandAsAShellDoes) {
  EXPECT_THAT(splitCommand(R"(cc  -DA=\"x\ y\" '' 'a\b' "c\d \"e\"" $f)"),
              ElementsAre("cc", "-DA=\"x y\"", "", "a\\b", "c\\d \"e\"", "$f"));
}

TEST(Database, ReadsAByteOrderMarkAndCrlf) {
  const ScratchDirectory Folder = llvm::cantFail(ScratchDirectory::create());
  const std::string File = Folder.path("compile_commands.json");
  llvm::cantFail(replaceFile(
      File, "\xEF\xBB\xBF[\r\n{\"directory\": \"/b\", \"file\": \"k.cu\",\r\n"
            "\"command\": \"nvcc k.cu\"}]\r\n"));
  const std::vector<CompileCommand> Commands =
      llvm::cantFail(readDatabase(File));
  ASSERT_EQ(Commands.size(), 1U);
  EXPECT_EQ(Commands[0].File, "/b/k.cu");
  EXPECT_THAT(Commands[0].Arguments, ElementsAre("nvcc", "k.cu"));
}

TEST(CompileFlags, DropsInputsButNotValuesThatLookLikeThem) {
  CompileFlags Flags = llvm::cantFail(parseNvccFlags(
      {"a.cu", "-I", "x.c", "-Xlinker", "lib.a", "b.o", "-D", "F=g.cu"}));
  Flags.dropInputs("a.cu", "/");
  EXPECT_THAT(Flags.Common,
              ElementsAre("-I", "x.c", "-Xlinker", "lib.a", "-D", "F=g.cu"));
}

TEST(CompileFlags, SeesLinkTimeCodeInAnArchitecture) {
  EXPECT_TRUE(
      llvm::cantFail(
          parseNvccFlags({"--generate-code=arch=compute_80,code=[lto_80]"}))
          .LinkTimeOptimised);
}

TEST(CompileFlags, ReadsClangs) {
  const CompileFlags Flags = llvm::cantFail(parseClangFlags(
      {"-xcuda", "--offload-arch=sm_80", "-MFk.d", "-Xclang", "-v", "-fgpu-rdc",
       "-isystem", "s", "-Iu", "-o", "k.o"}));
  EXPECT_EQ(Flags.Language, "cuda");
  EXPECT_EQ(Flags.Output, "k.o");
  EXPECT_TRUE(Flags.Relocatable);
  EXPECT_THAT(Flags.Architecture, ElementsAre("--offload-arch", "sm_80"));
  EXPECT_THAT(Flags.Common,
              ElementsAre("-Xclang", "-v", "-isystem", "s", "-Iu"));
  EXPECT_THAT(Flags.includeDirectories("/b"),
              ElementsAre(IncludeDirectory{"/b/s", true},
                          IncludeDirectory{"/b/u", false}));
}

TEST(Dependencies, AreReadFromClangsRuleToo) {
  EXPECT_THAT(parseDependencies("k.o: a\\ b.cu c$$.h \\\n  d\\#.h\n"),
              ElementsAre("a b.cu", "c$.h", "d#.h"));
}

TEST(FileScan, KnowsWhatOnlyCudaSees) {
  const FileScan Seen = scanFile("\xEF\xBB\xBF#include <a/b.h>\r\n"
                                 "#if defined(__CUDACC__)\r\n"
                                 "hidden();\r\n"
                                 "#else\r\n"
                                 "shown(); // hidden\r\n"
                                 "#endif\r\n"
                                 "#if !defined(__CUDACC__)\r\n"
                                 "#include NAME\r\n"
                                 "#endif\r\n",
                                 {"hidden", "shown"});
  ASSERT_EQ(Seen.Includes.size(), 2U);
  EXPECT_EQ(Seen.Includes[0].Name, "a/b.h");
  EXPECT_EQ(Seen.Includes[1].Name, "");
  EXPECT_THAT(Seen.Mentions, ElementsAre(Pair("shown", 5)));
  EXPECT_THAT(Seen.CudaOnly, ElementsAre(Pair(2, 4)));
}

TEST(Callable, IsAWholeTemplateArgument) {
  EXPECT_TRUE(hasArgument("each<Wrap<int, Op>>", "Op"));
  EXPECT_FALSE(hasArgument("each<lib::Op>", "Op"));
  EXPECT_FALSE(hasArgument("each<Op::Inner, Ops>", "Op"));
}

TEST(Archive, KeepsValuesAndNoticesDamage) {
  using Table = std::map<std::string, std::vector<std::optional<int>>>;
  const Table Values = {{std::string("\0\xFF", 2), {-1, std::nullopt}},
                        {"", {}}};
  std::string Bytes = archive(Values);
  EXPECT_EQ(unarchive<Table>(Bytes), Values);
  EXPECT_FALSE(unarchive<Table>(Bytes.substr(0, Bytes.size() - 1)));
  EXPECT_FALSE(unarchive<int>(Bytes));
  Bytes[Bytes.size() / 2] ^= 1;
  EXPECT_FALSE(unarchive<Table>(Bytes));
}

TEST(Paths, CompareWholeComponents) {
  EXPECT_TRUE(isWithin("/a/b", "/"));
  EXPECT_FALSE(isWithin("/a/bc", "/a/b"));
  EXPECT_EQ(commonAncestor("/a/b/c", "/a/bc"), "/a");
}

TEST(Progress, EstimatesFromThePaceSoFar) {
  EXPECT_EQ(describeProgress(0, 40, 5), "0 of 40");
  EXPECT_EQ(describeProgress(10, 40, 5), "10 of 40, about 15 s left");
  EXPECT_EQ(describeProgress(10, 40, 100), "10 of 40, about 5 min left");
}

TEST(Architectures, OfAllMajorAreExpanded) {
  const Cache None("");
  ToolAnswers Tools(None);
  CudaCompiler Compiler = llvm::cantFail(findNvcc(REGTRIM_TEST_NVCC, Tools));
  Compiler.Flags = llvm::cantFail(parseNvccFlags({"-arch=all-major"}));
  EXPECT_THAT(llvm::cantFail(chooseArchitectures(Compiler, {}, Tools)).List,
              testing::IsSupersetOf({Architecture::named("sm_80"),
                                     Architecture::named("sm_90")}));
}

} // namespace
} // namespace regtrim
