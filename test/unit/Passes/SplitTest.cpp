// The cases of `split` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Split, IndentsItsArrayAsTheKernelIs) {
  const std::string Code = withWork(R"(
namespace {
    __global__ void step(const float* in, float* out, int n) {
        const int i = threadIdx.x;
        $

        $
    }
}
)");
  const Rewritten Result = rewrite("split=by-2", Code);
  EXPECT_THAT(
      Result.Text,
      AllOf(
          HasSubstr("{\n    // All zeros"),
          HasSubstr("\n    static __constant__ int step_zero[2];\n\n    __g")));
  EXPECT_EQ(rewrite("split=remove", Result.Text).Text, Code);
}

TEST(Split, IsRemovedWithoutWhatSharesTheKernelsLine) {
  const std::string Code = withWork(R"(
int counter = 7; __global__ void step(const float* in, float* out, int n) {
  const int i = threadIdx.x;
  $

  $
}
)");
  const Rewritten Result = rewrite("split=by-2", Code);
  ASSERT_TRUE(Result.Changed);
  EXPECT_EQ(rewrite("split=remove", Result.Text).Text, Code);
}

TEST(Split, KeepsCommentsWithTheirStatements) {
  const Rewritten Result = rewrite("split=by-2", kernel(R"(
  // All four sides.

  // west
  /* upwind */
  float west = in[0];
  $

  // east
  $

  // north
  $

  // south
  $ out[0] = west;)"));
  EXPECT_THAT(Result.Text, HasSubstr(R"(
  // All four sides.

  float west = 0;
  if (k_zero[0] == 0) {
    // west
    /* upwind */
    west = in[0];
)"));
  EXPECT_THAT(Result.Text,
              HasSubstr("  }\n\n  if (k_zero[1] == 0) {\n    // north\n"));
}

TEST(Split, InitialisesOnlyWhatAGuardSeemsToLeaveUnset) {
  EXPECT_THAT(rewrite("split=chunks", kernel(R"(
  float sum, carried;
  sum = 0;

  float reused = in[0];
  const float2 pair = make_float2(in[1], in[2]);
  carried = reused; sum += reused; $

  reused = in[3];
  sum += reused + carried + pair.x; $

  out[0] = sum;)")),
              AllOf(Writes("float sum, carried = 0;"),
                    Writes("float reused; float2 pair; if")));
}

TEST(Split, OffersPartsOfASplit) {
  const std::string Code = kernel("\n// a\n$\n\n// b\n$\n\n// c\n$\n\n// d\n$");
  EXPECT_THAT(rewrite("split=chunks:middle", Code),
              AllOf(Writes("k_zero[2];"), Writes("if (k_zero[0] == 0) { // b"),
                    Writes("if (k_zero[1] == 0) { // c"), Not(Keeps("{ // a")),
                    Not(Keeps("{ // d"))));
}

TEST(Split, LeavesShortBody) {
  expectAsMarked("split", R"(
__global__ void short_body(float* s, int i) { s[i] = 0; } // refused: it has no two groups of statements large enough
)");
}

TEST(Split, LeavesDeduced) {
  expectAsMarked("split", R"(
__global__ void deduced(float* s, int i) {

  auto a = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5]; // refused: 'a' cannot be declared apart from its value

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + a;
}
)");
}

TEST(Split, LeavesReference) {
  expectAsMarked("split", R"(
__global__ void reference(float* s, int i) {

  const float& a = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5]; // refused: 'a' cannot be declared apart from its value

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + a;
}
)");
}

TEST(Split, LeavesCollective) {
  expectAsMarked("split", R"(
__global__ void collective(float* s, int i) {

  s[i] = __shfl_sync(~0u, s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4], 0); // refused: a barrier or warp collective stays outside the guards

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
}
)");
}

TEST(Split, LeavesFolded) {
  expectAsMarked("split", R"(
__global__ void folded(float* s, int i) {
  float angle;
  s[i] = s[i + 1] * s[i + 2];

  angle = 1.3f; // refused: what may set a constant for approximate math stays outside

  s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + __sinf(angle);
}
)");
}

TEST(Split, LeavesLabelled) {
  expectAsMarked("split", R"(
__global__ void labelled(float* s, int i) {
  switch (i) {

    case 0: // refused: a label stays outside the guards
      s[i] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 5];
      break;
    default:
      s[i + 32] = s[i + 1] * s[i + 2] + s[i + 3] * s[i + 4] + s[i + 6];
  }
}
)");
}

TEST(Split, LeavesSwitched) {
  expectAsMarked("split", R"(
// All zeros, unknown to the compiler: it cannot keep values in registers
// from one group that this guards to the next.
static __constant__ int switched_zero[2];
__global__ void switched(float* s, int i) {

  if (switched_zero[0] == 0) { // refused: it is split, and other code names 'switched_zero'
    s[i] = s[i + 1];
  }
  if (switched_zero[1] == 0) {
    s[i + 32] = s[i + 2];
  }
}
void switch_off(const int* flags) { cudaMemcpyToSymbol(switched_zero, flags, sizeof(int)); }
)");
}

} // namespace
} // namespace regtrim
