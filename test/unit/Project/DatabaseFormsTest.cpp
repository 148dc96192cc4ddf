// The commands and the flags that build tools write.
#include "regtrim/Core/Config.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Database.h"
#include "regtrim/Toolchain/FlagsFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <gmock/gmock.h>

using namespace llvm;

namespace regtrim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using Language = CommandMeaning::Language;

class Commands : public testing::Test {
protected:
  CommandMeaning read(StringRef Line, StringRef File = "k.cu") {
    return cantFail(
        interpret({Folder.path(""), Folder.path(File), splitCommand(Line)},
                  REGTRIM_TEST_NVCC, Tools));
  }

  const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
  const Cache None = Cache("");
  ToolAnswers Tools = ToolAnswers(None);
};

TEST_F(Commands, AreFoundBehindLaunchers) {
  for (const std::string Prefix :
       {"A=1 B=2", "env A=1 ccache", "/usr/bin/env -u A -- sccache",
        "/usr/bin/cmake -E env --unset=A CCACHE_DIR=/c ccache",
        "cmake -E env A=1 -- nice -n 5", "cmake -E time",
        "cmake -E __run_co_compile --tidy=x --source=k.cu --",
        ": && rm -f k.o &&", "kokkos_launch_compiler nvcc_wrapper c++"}) {
    const CommandMeaning Meaning = read(Prefix + " nvcc -DN=1 -c k.cu && :");
    EXPECT_EQ(Meaning.Is, Language::Cuda) << Prefix;
    EXPECT_THAT(Meaning.Compiler.Flags.Common, ElementsAre("-DN=1")) << Prefix;
  }
}

TEST_F(Commands, ThatKokkosRedirectsAreThoseOfItsWrapper) {
  const auto Add = [&](const Twine &Name, StringRef Text) {
    const std::string Path = Folder.path(Name.str());
    ASSERT_FALSE(sys::fs::create_directories(sys::path::parent_path(Path)));
    cantFail(replaceFile(Path, Text));
    ASSERT_FALSE(sys::fs::setPermissions(Path, sys::fs::owner_all));
  };
  for (const std::string Headers : {"source/core/src", "installed/include"}) {
    const std::string Root = StringRef(Headers).split('/').first.str();
    Add(Headers + "/Kokkos_Core.hpp", "");
    Add(Root + "/bin/nvcc_wrapper",
        "#!/bin/sh\nshift 2\necho nvcc -DFROM_" + Root + " -x cu \"$@\"\n");
    const std::string Flags =
        " -DKOKKOS_DEPENDENCE -isystem " + Headers + " -c k.cpp";
    for (const std::string &Compiler :
         {std::string("g++"),
          "kokkos_launch_compiler " + Root + "/bin/nvcc_wrapper g++ g++"}) {
      const CommandMeaning Meaning =
          read(Compiler + Flags + " -arch=sm_90", "k.cpp");
      EXPECT_EQ(Meaning.Is, Language::Cuda) << Compiler;
      EXPECT_THAT(join(Meaning.Compiler.Flags.Common, " "),
                  AllOf(HasSubstr("-DFROM_" + Root), HasSubstr("-ccbin g++")));
    }
    // Kokkos for the CPU defines the same macro.
    EXPECT_EQ(read("g++" + Flags, "k.cpp").Is, Language::Host);
  }
  EXPECT_THAT(
      toString(interpret({Folder.path(""), Folder.path("k.cpp"),
                          splitCommand("g++ -DKOKKOS_DEPENDENCE -arch=sm_90 "
                                       "-c k.cpp")},
                         REGTRIM_TEST_NVCC, Tools)
                   .takeError()),
      HasSubstr("configure with -DCMAKE_CXX_COMPILER="));
}

TEST_F(Commands, KeepTheirVariablesAndDirectory) {
  const CudaCompiler Compiler =
      read("cd /opt && NVCC_APPEND_FLAGS=-G sh -c 'CPATH=/a${NO_SUCH}:/b nvcc "
           "-c k.cu > log'")
          .Compiler;
  EXPECT_EQ(Compiler.Directory, "/opt");
  EXPECT_THAT(Compiler.Flags.Common, ElementsAre("-G"));
  EXPECT_THAT(Compiler.Environment, testing::Contains(Pair("CPATH", "/a:/b")));
}

TEST_F(Commands, ThatCompileNoCudaAreNotOurs) {
  EXPECT_EQ(read("cmake -E copy k.cu b.cu").Is, Language::Other);
  EXPECT_EQ(read("cd /opt && clang-format -i k.cu").Is, Language::Other);
  EXPECT_EQ(read("nvcc -dlink @gone --options-file gone k.o", "k.o").Is,
            Language::Other);
  EXPECT_EQ(read("nvcc -x cu -c k.cu", "k.cuh").Is, Language::Other);
  const CommandMeaning Host = read("g++ @gone.rsp -c a.cpp", "a.cpp");
  EXPECT_EQ(Host.Is, Language::Host);
  EXPECT_TRUE(Host.HasUnknownFlags);
}

TEST_F(Commands, ForOptixAreToldFromOtherPtx) {
  cantFail(replaceFile(Folder.path("k.cu"), "__global__ void k() {}"));
  cantFail(replaceFile(Folder.path("rg.cu"), "void __raygen__rg() {}"));
  EXPECT_EQ(read("nvcc --optix-ir k.cu").Is, Language::Optix);
  EXPECT_EQ(read("nvcc -ptx rg.cu", "rg.cu").Is, Language::Optix);
  EXPECT_EQ(read("nvcc -ptx k.cu").Is, Language::Cuda);
  EXPECT_THAT(read("nvcc -dlto --ltoir k.cu").Compiler.Flags.Common, IsEmpty());
}

TEST_F(Commands, OfOtherToolsNeverRejectADatabase) {
  const std::string File = Folder.path("compile_commands.json");
  cantFail(replaceFile(File, R"([
    {"directory": "/b", "file": "gen.cu", "command": ""},
    {"directory": "/b", "file": "all", "arguments": []},
    {"directory": "/b", "file": "a.f90"}, {"output": "all"}, null,
    {"directory": "/b", "file": "k.cu", "command": "nvcc k.cu"}])"));
  const auto Read = cantFail(readDatabase(File));
  ASSERT_EQ(Read.size(), 1U);
  EXPECT_EQ(Read[0].File, "/b/k.cu");
}

TEST(CompileFlags, SplitsListsOfDirectories) {
  std::vector<std::string> Paths;
  for (const IncludeDirectory &Each :
       cantFail(parseNvccFlags({"-Ia,b", "-I", "c,", "--include-path=d=1,e",
                                "-isystem", "f,g"}))
           .includeDirectories("/"))
    Paths.push_back(Each.Path + (Each.IsSystem ? "!" : ""));
  EXPECT_EQ(join(Paths, " "), "/a /b /c /d=1 /e /f! /g!");
}

TEST(FlagsFile, GivesNvccWhatMeansTheSame) {
  const TranslatedFlags Flags = translateFlagsFile(
      "\xEF\xBB\xBF-xcuda\r\n--cuda-path=/opt/cuda\r\n\r\n-Imy dir\r\n"
      "-isystem\r\nsys\r\n-DN=1 + 2\r\n-D__CUDA_ARCH__=800\r\n-std=gnu++20\r\n"
      "-Wall\r\n-Xclang\r\n-fanything\r\n--cuda-gpu-arch=sm_90a\r\n"
      "--use_fast_math\r\n-maxrregcount=40\r\n-ffast-math");
  EXPECT_EQ(join(Flags.ForNvcc, "|"),
            "-I|my dir|-isystem|sys|-D|N=1 + 2|-std|c++20|-gencode|"
            "arch=compute_90a,code=sm_90a|--use_fast_math|-maxrregcount|40");
  EXPECT_THAT(Flags.LeftOut, ElementsAre("-ffast-math"));
}

TEST(Settings, TakeFlagsOneArgumentToAnItem) {
  EXPECT_THAT(
      cantFail(parseConfig("flags: [-I, a, -I, b c, '-DN=f(1, 2)']", "s"))
          .Flags,
      ElementsAre("-I", "a", "-I", "b c", "-DN=f(1, 2)"));
  EXPECT_THAT(toString(parseConfig("flags: -Ia -DN", "s").takeError()),
              HasSubstr("s:1: 'flags' takes a list"));
  EXPECT_THAT(toString(parseConfig("flags: [-arch sm_80]", "s").takeError()),
              HasSubstr("'-arch sm_80' is several arguments"));
}

} // namespace
} // namespace regtrim
