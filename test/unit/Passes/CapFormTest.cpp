// Where `bounds` writes the cap of a kernel, and in which form.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;
using testing::Not;

/// Only sm_90 is known to be built, and only that is measured.
const CaseOptions Project = {
    .Budget = 64, .Style = {.CoversProject = true, .MayLackMaxNReg = false}};
const CaseOptions OneBuild = {.Budget = 64};
const CaseOptions WithHip = {.Budget = 64,
                             .Style = {.CoversProject = true,
                                       .IsPortable = true,
                                       .MayLackMaxNReg = false}};

std::string launch() { return "\nint main() { k<<<1, 128>>>(0); }\n"; }

/// Caps \p Code, and expects a second run to find nothing more.
Rewritten capped(const std::string &Code, const CaseOptions &With) {
  const Rewritten Result = rewrite("bounds", Code, With);
  if (With.Header.empty())
    EXPECT_THAT(rewrite("bounds", Result.Text, With), IsUnchanged());
  return Result;
}

size_t guardsIn(const Rewritten &Result) {
  return llvm::StringRef(Result.Text).count("// Keeps register caps");
}

TEST(CapForm, IsOneLineWhereTheProjectAllows) {
  EXPECT_EQ(capped("__global__ void k(int *p) {}" + launch(), Project).Text,
            "__global__ void __launch_bounds__(128, 8) k(int *p) {}" +
                launch());
  EXPECT_EQ(capped("__global__ void k(int *p) {}", Project).Text,
            "__global__ void __maxnreg__(64) k(int *p) {}");
}

TEST(CapForm, LeavesALongHeadAsItIs) {
  const std::string Head = "static __global__ void k(int *p,\r\n"
                           "                         int n = 0) {}";
  EXPECT_EQ(capped(Head + launch(), Project).Text,
            "__launch_bounds__(128, 8)\r\n" + Head + launch());
}

TEST(CapForm, KernelsShareOneGuard) {
  EXPECT_EQ(capped(R"(// First.
__global__ void k(int *p) {}
__global__ void __launch_bounds__(256, 2) bounded(int *p) {}
__global__ void __launch_bounds__(256) plain(int *p) {}
__global__ void unseen(int *p) {})" +
                       launch(),
                   OneBuild)
                .Text,
            R"(// Keeps register caps out of the builds that they may not suit.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900 && defined(__NVCC__) && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#define IF_SM90(...) __VA_ARGS__
#define IF_ELSE_SM90(tuned, otherwise) tuned
#else
#define IF_SM90(...)
#define IF_ELSE_SM90(tuned, otherwise) otherwise
#endif

// First.
__global__ void IF_SM90(__launch_bounds__(128, 8)) k(int *p) {}
__global__ void __launch_bounds__(256, IF_ELSE_SM90(4, 2)) bounded(int *p) {}
__global__ void __launch_bounds__(256, IF_ELSE_SM90(4, 0)) plain(int *p) {}
__global__ void IF_SM90(__maxnreg__(64)) unseen(int *p) {})" +
                launch());
}

TEST(CapForm, ASharedGuardTestsWhatEachKernelNeeds) {
  const Rewritten Result = capped(R"(
#ifndef NO_FIRST
__global__ void first(int *p) {}
#endif
__global__ void second(int *p) {}
__global__ void third(int *p) {
#ifdef TRACE
  *p = 1;
#endif
}
__global__ void fourth(int *p) {})",
                                  OneBuild);
  EXPECT_EQ(guardsIn(Result), 2U);
  EXPECT_THAT(Result, AllOf(Writes("IF_SM90(__maxnreg__(64)) first"),
                            Writes("IF_SM90_2(__maxnreg__(64)) second"),
                            Writes("IF_SM90_2(__maxnreg__(64)) third"),
                            Writes("IF_SM90_2(__maxnreg__(64)) fourth"),
                            Writes("!defined(TRACE)")));
}

TEST(CapForm, AGuardIsNotSharedWhereATermMeansSomethingElse) {
  for (const std::string Rest :
       {"#ifndef STEPS\n#define STEPS 4\n#endif\n"
        "__global__ void second(int *p) { *p = STEPS; }",
        "#ifndef _STEPS\n#define _STEPS 4\n#endif\n"
        "__global__ void second(int *p) { *p = _STEPS; }",
        "#ifndef STEPS\n#define \\\n  STEPS 4\n#endif\n"
        "__global__ void second(int *p) { *p = STEPS; }",
        "#pragma pop_macro(\"WIDTH\")\n"
        "__global__ void second(int *p) { *p = WIDTH; }",
        "#ifndef NO_SECOND\n__global__ void second(int *p) { *p = WIDTH; "
        "}\n#endif"})
    EXPECT_EQ(guardsIn(capped("#ifndef WIDTH\n#define WIDTH 2\n#endif\n"
                              "#pragma push_macro(\"WIDTH\")\n"
                              "__global__ void first(int *p) {}\n" +
                                  Rest,
                              OneBuild)),
              2U)
        << Rest;
}

TEST(CapForm, AnEarlierGuardKeepsItsCondition) {
  const std::string Earlier =
      capped("__global__ void first(int *p) {}\n", OneBuild).Text;
  const Rewritten Result = capped(Earlier + R"(
__global__ void second(int *p) {
#ifdef TRACE
  *p = 1;
#endif
})",
                                  OneBuild);
  EXPECT_THAT(Result.Text, testing::StartsWith(Earlier));
  EXPECT_THAT(Result, Writes("IF_SM90_2(__maxnreg__(64)) second"));
}

TEST(CapForm, OnlyAGuardThatTestsNothingElseIsNamedForTheToolkit) {
  const CaseOptions AnyToolkit = {
      .Budget = 72, .Registers = 96, .Style = {.CoversProject = true}};
  EXPECT_THAT(capped(R"(
__global__ void first(int *p) {}
__global__ void second(int *p) {
#ifdef TRACE
  *p = 1;
#endif
})",
                     AnyToolkit),
              AllOf(Writes("IF_TUNED(__maxnreg__(72)) first"),
                    Writes("IF_TUNED(__maxnreg__(72)) second")));
  EXPECT_THAT(capped("__global__ void first(int *p) {}", AnyToolkit),
              Writes("IF_CUDA_12_4(__maxnreg__(72)) first"));
}

TEST(CapForm, EqualArchitecturesShareABranch) {
  CaseOptions Both = {.Budget = 64, .AlsoSm86 = true};
  const std::string Code = "__global__ void k(int *p) {}" + launch();
  EXPECT_THAT(capped(Code, Both),
              AllOf(Writes("(__CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 900)"),
                    Writes("IF_SM86_SM90(__launch_bounds__(128, 8)) k")));
  Both.Budget = 32;
  Both.Style = Project.Style;
  EXPECT_THAT(capped(Code, Both),
              Writes("__launch_bounds__(128, IF_ELSE_SM86(12, 16)) k"));
}

TEST(CapForm, AGuardGoesWithItsLastUse) {
  const std::string Code =
      "__global__ void __launch_bounds__(128, 8) k(int *p) {}";
  const Rewritten Tight = capped(Code, {.Budget = 32});
  EXPECT_THAT(Tight, Writes("(128, IF_ELSE_SM90(16, 8))"));
  EXPECT_EQ(capped(Tight.Text, OneBuild).Text, Code);
}

TEST(CapForm, HipKeepsItsText) {
  EXPECT_THAT(
      capped("__global__ void __launch_bounds__(256) k(int *p) {}", WithHip),
      AllOf(Writes("#if defined(__NVCC__) #define"),
            Writes("IF_ELSE_NVCC(__launch_bounds__(256, 4), "
                   "__launch_bounds__(256)) k")));
  const Rewritten Own = capped(R"(
#ifdef __HIPCC__
#define BOUNDS(threads, blocks) __launch_bounds__(threads)
#else
#define BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#endif
__global__ void BOUNDS(256, 2) k(int *p) {})",
                               WithHip);
  EXPECT_THAT(Own, Writes("BOUNDS(256, 4) k"));
  EXPECT_EQ(guardsIn(Own), 0U);
}

TEST(CapForm, FollowsTheMacrosOfTheProject) {
  EXPECT_THAT(capped(R"(
#define BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
__global__ void BOUNDS(256, 4) other(int *p) {}
__global__ void k(int *p) {})" +
                         launch(),
                     Project),
              Writes("void BOUNDS(128, 8) k"));
  EXPECT_THAT(capped("#ifdef A\n#  define B\n#endif\n"
                     "__global__ void k(int *p) {}",
                     {.Budget = 64, .Style = {.MacroPrefix = "GMX_"}}),
              testing::Field(&Rewritten::Text,
                             testing::HasSubstr("#  define GMX_IF_SM90(...)")));
}

TEST(CapPlace, OnAPrototype) {
  CaseOptions With = Project;
  With.Header = "__global__ void __launch_bounds__(256, 2) k(int *p);";
  EXPECT_THAT(
      capped("#include \"header.cuh\"\n__global__ void k(int *p) {}", With),
      AllOf(Writes("void k(int *p) {}"),
            Writes("__launch_bounds__(256, 4) k(int *p);")));
  EXPECT_THAT(capped(R"(
__global__ void __launch_bounds__(256 /* a tile */, 2) k(int *p);
__global__ void __launch_bounds__(256 /* a tile */, 2) k(int *p) {})",
                     Project),
              AllOf(Writes("(256 /* a tile */, 4) k(int *p);"),
                    Writes("(256 /* a tile */, 4) k(int *p) {}")));
}

TEST(CapPlace, InAMacroOfItsOwn) {
  EXPECT_THAT(capped(R"(
#define KERNEL __global__ __launch_bounds__(256, 2) void
KERNEL k(int *p) {}
#define BLOCKS 2
__global__ void __launch_bounds__(128, BLOCKS) other(int *p) {})",
                     Project),
              AllOf(Writes("__global__ __launch_bounds__(256, 4) void KERNEL"),
                    Writes("#define BLOCKS 8"), Keeps("(128, BLOCKS)")));
}

TEST(CapPlace, ASharedMacroStaysAsItIs) {
  const std::string Code = R"(
#ifdef BIG
#define BOUNDS __launch_bounds__(1024)
#else
#define BOUNDS __launch_bounds__(256)
#endif
#define KERNEL __global__ __launch_bounds__(128) void
__global__ void BOUNDS a(int *p) {}
__global__ void BOUNDS b(int *p) {}
KERNEL c(int *p) {}
KERNEL d(int *p) {})";
  EXPECT_THAT(
      capped(Code, Project),
      AllOf(Writes("#if !defined(BIG) #define IF_ELSE_TUNED"),
            Keeps("#define BOUNDS __launch_bounds__(256) #endif"),
            Writes("IF_ELSE_TUNED(__launch_bounds__(256, 4), BOUNDS) b"),
            Writes("KERNEL __launch_bounds__(128, 8) d")));
}

TEST(CapPlace, BehindAnIfdef) {
  const std::string Code = R"(__global__ void
#ifdef TUNED
__launch_bounds__(128, TUNED)
#endif
k(int *p) {})" + launch();
  EXPECT_THAT(capped(Code, Project),
              Writes("TUNED) #else __launch_bounds__(128, 8) #endif k("));
  CaseOptions With = Project;
  With.Macro = "TUNED=2";
  EXPECT_THAT(capped(Code, With),
              AllOf(IsUnchanged(), Refuses("TUNED, which the build can set")));
}

TEST(CapPlace, NeverMeetsTheCapOfAnotherBuild) {
  EXPECT_THAT(capped(R"(
#ifdef BIG
__global__ void __launch_bounds__(1024) k(int *p);
#else
__global__ void k(int *p);
#endif
__global__ void k(int *p) {})",
                     Project),
              Writes("#if !defined(BIG) #define IF_TUNED"));
}

TEST(CapPlace, WithSpecialisations) {
  EXPECT_THAT(capped(R"(
template <class T> __global__ void __launch_bounds__(256) k(T *p) {}
template <> __global__ void k(int *p) {}
int main() { k<<<1, 256>>>((float *)0); k<<<1, 128>>>((int *)0); })",
                     Project),
              AllOf(Writes("__launch_bounds__(256, 4) k(T"),
                    Writes("__launch_bounds__(128, 8) k(int")));
}

TEST(CapPlace, NeedsOnlyTheHead) {
  CaseOptions With = Project;
  With.Header = "*p = 1;";
  EXPECT_THAT(capped(R"(
__global__ void included(int *p) {
#include "header.cuh"
}
__global__ void unbalanced(int *p) {
#ifdef CHECK
  if (p) {
#endif
    *p = 1;
#ifdef CHECK
  }
#endif
}
#define DECLARE(name) __global__ void name(int *p)
DECLARE(declared) {}
// regtrim: ignore
__global__ void exempt(int *p) {
#include "header.cuh"
})",
                     With),
              AllOf(Writes("__maxnreg__(64) included"),
                    Writes("__maxnreg__(64) unbalanced"),
                    Writes("__maxnreg__(64) DECLARE(declared)"),
                    Not(Writes("(64) exempt"))));
}

} // namespace
} // namespace regtrim
