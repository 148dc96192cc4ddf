// The cases of `collapse-index` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(CollapseIndex, KeepsTheNotationByRedefiningTheMacro) {
  expectRewrite("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
#define u(c, i, j) a_u[AT(i, j) + size * (c)]
__global__ void k(float* a_u, int nx, int size, int i, int j) {
  u(0, i, j) = u(1, i - 1, j) + u(1, i + 1, j) + u(2, i, j + 1);
}
)",
                R"(
#define AT(i, j) ((i) + nx * (j))
#define u(c, i, j) a_u[AT(i, j) + size * (c)]
__global__ void k(float* a_u, int nx, int size, int i, int j) {
  // In this function, indices count from the centre of the stencil.
  // They are the same elements, but their addresses share registers.
#pragma push_macro("u")
#undef u
#define u(c, i_, j_) \
    a_u[(i + 1LL * j * nx) \
        + 1LL * nx * ((j_) - j) + 1LL * size * (c) + ((i_) - i)]

  u(0, i, j) = u(1, i - 1, j) + u(1, i + 1, j) + u(2, i, j + 1);
#pragma pop_macro("u")
}
)");
}

TEST(CollapseIndex, RedefinesNoMacroThatHasAnotherUse) {
  auto With = [](const std::string &Use, const std::string &Macro) {
    return rewrite("collapse-index=macro",
                   kernel("const int j = blockIdx.x;\n"
                          "out[AT(i, j)] = in[AT(i + 1, j)] + in[AT(i - 1, j)] "
                          "+ in[AT(i + 2, j)];\n" +
                              Use,
                          Macro + "\n#define OTHER AT(i, j)"));
  };
  const std::string Plain = "#define AT(i, j) ((i) + n * (j))";
  EXPECT_THAT(With("", Plain), Writes("#undef AT"));
  for (const char *Use :
       {"out[0] = AT(i, j) / 2;", "out[OTHER] = 0;", "out[AT(i + 1u, j)] = 0;",
        "#ifdef TRACE\nprintf(\"%d\", AT(i, j));\n#endif"})
    EXPECT_THAT(With(Use, Plain), IsUnchanged()) << Use;
  // This use expands to `i + n * j + 1`.
  EXPECT_THAT(With("out[AT(i, j + 1)] = 0;", "#define AT(i, j) i + n * j"),
              IsUnchanged());
}

TEST(CollapseIndex, KeepsAParameterFromHidingAnInnerMacrosVariable) {
  EXPECT_THAT(
      rewrite(
          "collapse-index=macro",
          kernel(
              "out[AT(i, 0)] = in[AT(i + 1, 1)] + in[AT(i, 2)] + in[AT(i, 3)];",
              "#define ROW(j) (n * (j) + n)\n#define AT(i, n) ((i) + ROW(n))")),
      Writes("#define AT(i_, n_) \\ ((1LL * i + n) \\ + 1LL * n * (n_) + ((i_) "
             "- i))"));
}

TEST(CollapseIndex, LeavesSideEffect) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
__global__ void side_effect(int* u, int nx, int i, int j) {
  u[0] = u[AT(i++, j)]; // refused: the index has side effects
  u[1] = u[AT(i++, j)];
}
)");
}

TEST(CollapseIndex, LeavesVolatileStride) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
__global__ void volatile_stride(int* u, int i, int j) {
  volatile int nx = u[0];
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)]; // refused: the index has side effects
}
)");
}

TEST(CollapseIndex, LeavesStrideChanges) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
__global__ void stride_changes(int* u, int nx, int i, int j) {
  u[0] = u[AT(i, j)]; // refused: the index shares too little
  nx += 2;
  u[1] = u[AT(i + 1, j)];
}
)");
}

TEST(CollapseIndex, LeavesStrideInMemory) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
// A store to u may change the stride.
__global__ void stride_in_memory(int* u, const int& nx, int i, int j) {
  u[AT(i, j)] = 1; // refused: the index shares too little
  u[AT(i + 1, j)] = 2;
}
)");
}

TEST(CollapseIndex, LeavesGuardedDivision) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
// The division must not move out of the test that protects it.
__global__ void guarded_division(int* u, int nx, int i, int j, int d) {
  if (d != 0) u[0] = u[AT(i / d, j / d)]; // refused: ...
  if (d > 1) u[1] = u[AT(i / d + 1, j / d)];
}
)");
}

TEST(CollapseIndex, LeavesTwoLayouts) {
  expectAsMarked("collapse-index", R"(
#ifdef ROW_MAJOR
#define LAYOUT(i, j) ((j) + nx * (i))
#else
#define LAYOUT(i, j) ((i) + nx * (j))
#endif
__global__ void two_layouts(int* u, int nx, int i, int j) {
  u[0] = u[LAYOUT(i, j)] + u[LAYOUT(i + 1, j)]; // refused: the index macro has another definition in another build
}
)");
}

TEST(CollapseIndex, LeavesTwoWidths) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
#ifdef LARGE
typedef unsigned long extent;
#else
typedef int extent;
#endif
__global__ void two_widths(int* u, extent nx, int i, int j) {
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)]; // refused: the type of the index depends on the build or a template
}
)");
}

TEST(CollapseIndex, LeavesAnyWidth) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
template <class Index>
__global__ void any_width(int* u, Index nx, int i, int j) {
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)]; // refused: the type of the index depends on the build or a template
}
template __global__ void any_width(int*, int, int, int);
)");
}

TEST(CollapseIndex, LeavesJumps) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
__global__ void jumps(int* u, int nx, int i, int j) {
  if (i < 0) goto done; // refused: a goto
  u[0] = u[AT(i, j)] + u[AT(i + 1, j)];
done:
  u[1] = 0;
}
)");
}

TEST(CollapseIndex, LeavesOnlyAConstant) {
  expectAsMarked("collapse-index", R"(
#define AT(i, j) ((i) + nx * (j))
// All that these share is -1, which nvcc would warn of as an unsigned base.
__global__ void only_a_constant(int* u, unsigned nx, unsigned ny, unsigned i, unsigned k) {
  u[0] = u[AT(i - 1, ny * k)]; // refused: ...
  i += 2, k += 3;
  u[1] = u[AT(i - 1, ny * k)];
}
)");
}

TEST(CollapseIndex, GivesAWideStencilSeveralBasesInOneEdit) {
  std::string Body;
  for (int N = 0; N < 49; ++N)
    Body += llvm::formatv("out[i] += in[AT(i + {0}, {1})];\n", N / 7 + 1,
                          N % 7 + 1);
  EXPECT_THAT(rewrite("collapse-index=offset",
                      kernel(Body, "#define AT(i, j) ((i) + n * (j))"))
                  .Summary,
              testing::MatchesRegex("4[0-9] indices as a base and offsets"));
}

} // namespace
} // namespace regtrim
