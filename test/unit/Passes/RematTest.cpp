// The cases of `remat` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

static std::string withIndexType(const std::string &Declarations,
                                 const std::string &Mark) {
  return Declarations + "\n__global__ void k(float* u) {" + R"(
  const index_t i = threadIdx.x;)" +
         Mark + R"(
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
}
)";
}

TEST(Remat, TakesATypeThatOtherBuildsOnlyUse) {
  EXPECT_THAT(rewrite("remat=by-16", withIndexType(R"(
typedef int index_t;
#ifdef VERIFY
index_t sum(const index_t* all, index_t count) {
  if (count < 0) {}
  index_t total = index_t(0) + (index_t)sizeof(index_t);
  return total;
}
#endif)",
                                                   "")),
              Writes(R"(asm volatile("" : "+r"(i));)"));
}

TEST(Remat, LeavesATypeThatAnotherBuildMayDeclare) {
  for (const std::string Other :
       {"using index_t = long;", "typedef long other_t, index_t;",
        "typedef struct { long n; } index_t;", "ALIAS long index_t;",
        "UNSEEN long index_t;", "DECLARE(long, index_t);", "DECLARE(index_t);",
        "DECLARE_INDEX", "using wide::index_t;", "enum index_t : long {};"}) {
    SCOPED_TRACE(Other);
    expectAsMarked("remat=by-16",
                   withIndexType("#define ALIAS typedef\n#define DECLARE_INDEX "
                                 "typedef long index_t;\n"
                                 "namespace narrow { typedef int index_t; "
                                 "}\nusing namespace narrow;\n#ifdef WIDE\n" +
                                     Other + "\n#endif",
                                 " // refused: 'i' may"));
  }
  for (const std::string Choice :
       {"namespace wide { typedef long index_t; }\nnamespace narrow { typedef "
        "int index_t; }\n#ifdef WIDE\nusing namespace wide;\n#else\nusing "
        "namespace narrow;\n#endif",
        "namespace wide { typedef long word; }\nnamespace narrow { typedef int "
        "word; }\n#ifdef WIDE\nnamespace chosen = wide;\n#else\nnamespace "
        "chosen = narrow;\n#endif\ntypedef chosen::word index_t;",
        "struct Wide { typedef long word; };\nstruct Narrow { typedef int "
        "word; };\n#ifdef WIDE\nstruct Chosen : Wide {};\n#else\nstruct Chosen "
        ": Narrow {};\n#endif\ntypedef Chosen::word index_t;",
        "#ifndef BASE\n#define BASE int\n#endif\n#define INDEX BASE\ntypedef "
        "INDEX index_t;"}) {
    SCOPED_TRACE(Choice);
    expectAsMarked("remat=by-16",
                   withIndexType(Choice, " // refused: 'i' may"));
  }
  expectAsMarked(
      "remat=by-16",
      withIndexType("typedef\n#ifdef WIDE\nlong\n#else\nint\n#endif\nindex_t;",
                    " // refused: 'i' may"));
}

TEST(Remat, LeavesIndicesThatMayDiffer) {
  expectAsMarked("remat=by-16", R"(
#ifdef WIDE
typedef long long index_t;
#define WORD long long
#else
typedef int index_t;
#define WORD int
#endif
typedef const int fixed_t;
__global__ void refused(float* u, fixed_t n) { // refused: 'n' cannot lose its const
  const index_t i = threadIdx.x; // refused: 'i' may have another width in another build
  int step = 3; // refused: 'step' may be a constant
  unsigned WORD j = blockIdx.x; // refused: 'j' may have another width in another build
  u[i] = u[i + 1] * u[i + step] + u[i + n] * u[j + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + step] + u[i + n] * u[j + 4] + u[i + 6];
}
)");
}

TEST(Remat, HidesAnIndexThatIsPassedByReferenceUnlessItIsConst) {
  const auto Declared = [](const std::string &Parameters) {
    return rewrite("remat=by-16", R"(
__device__ float at(const float* u, const int& i) { return u[i]; }
__global__ void k(float* u, )" + Parameters +
                                      R"() {
  u[i] = u[i + 1] * u[i + j] + at(u, i) * u[*&j] + u[j + 5];
  u[i + 32] = u[i + 1] * u[i + j] + u[i + 3] * u[i + 4] + u[j + 6];
}
)");
  };
  EXPECT_THAT(Declared("int i, int j"),
              Writes(R"(asm volatile("" : "+r"(i), "+r"(j));)"));
  EXPECT_THAT(Declared("const int i, volatile int j"),
              testing::AllOf(IsUnchanged(), Refuses("'i' is used by reference"),
                             Refuses("'j' is used by reference")));
}

TEST(Remat, HidesAnIndexThatOtherBuildsUseOnlyInItsOwnBlock) {
  const auto Around = [](const std::string &Index, const std::string &Open,
                         const std::string &Close) {
    return rewrite("remat=by-16",
                   "__global__ void k(float* u, " + Index + ") {\n" + Open + R"(
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
#ifdef POLAR
  OTHER(i);
#endif
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
  u[i + 64] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 7];
)" + Close + "}\n");
  };
  EXPECT_THAT(Around("int i", "", ""), Writes(R"("+r"(i));)"));
  // OTHER may declare a constant of that name there.
  EXPECT_THAT(Around("int i", "if (u) {", "}\n"), IsUnchanged());
  EXPECT_THAT(Around("const int i", "", ""),
              Refuses("'i' may be used differently"));
  EXPECT_THAT(rewrite("remat=by-16", R"(
#ifdef STRICT
#define FIXED const
#else
#define FIXED
#endif
__global__ void k(float* u, FIXED int n) {
  FIXED int i = threadIdx.x;
  u[i] = u[i + 1] * u[i + n] + u[i + 3] * u[n + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + n] + u[i + 3] * u[n + 4] + u[i + 6];
}
)"),
              IsUnchanged());
}

TEST(Remat, LeavesAnIndexThatAnotherBuildDeclaresOtherwise) {
  for (const std::string Head :
       {"__global__ void k(float* u) {\n#ifndef WIDE\nint i = threadIdx.x;\n"
        "#else\nconst long i = threadIdx.x;\n#endif",
        "__global__ void k(float* u) {\n#ifdef FIXED\nconst\n#endif\n"
        "int i = threadIdx.x;",
        "#ifdef WIDE\n__global__ void k(float* u, long i)\n#else\n"
        "__global__ void k(float* u, int i)\n#endif\n{",
        "#ifndef WIDTH\n#define WIDTH\n#endif\n"
        "__global__ void k(float* u, WIDTH int i) {",
        "#ifdef WIDE\n#define INDEX long i\n#else\n#define INDEX int i\n"
        "#endif\n__global__ void k(float* u, INDEX) {"}) {
    SCOPED_TRACE(Head);
    EXPECT_THAT(rewrite("remat=by-16", Head + R"(
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
}
)"),
                IsUnchanged());
  }
}

TEST(Remat, StaysOutOfAScopeThatAnotherBuildOpens) {
  const auto Between = [](const std::string &Open, const std::string &Close) {
    return rewrite("remat=by-16", R"(
#ifdef SERIAL
#define FOR_ALL(i) for (long i = 0; i < 8; ++i) {
#define END_FOR }
#else
#define FOR_ALL(i)
#define END_FOR
#endif
__global__ void k(float* u, int i) {
)" + Open + R"(
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
)" + Close + "\n}\n");
  };
  EXPECT_THAT(Between("{", "}"), Writes("asm"));
  EXPECT_THAT(Between("FOR_ALL(i)", "END_FOR"), IsUnchanged());
  EXPECT_THAT(
      Between("#ifdef LATER\n[=]\n#endif\n{", "}\n#ifdef LATER\n()\n#endif\n;"),
      IsUnchanged());
}

TEST(Remat, LeavesUnrolled) {
  expectAsMarked("remat=by-16", R"(
__global__ void unrolled(float* u, int n) {
  const int i = threadIdx.x;
  if (i < n)
#pragma unroll 4
    for (int k = 0; k < n; ++k) {
      u[i + k] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
      u[i - k] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
    }
}
)");
}

TEST(Remat, LeavesConditional) {
  expectAsMarked("remat=by-16", R"(
__global__ void conditional(float* u) {
#ifndef WIDE
  int i = threadIdx.x;
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
#endif
  u[0] = 0;
#ifndef WIDE
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
#endif
}
)");
}

} // namespace
} // namespace regtrim
