// The cases of `reroll` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Reroll, CountsWithTheAuthorsVariableAndNamesFromTheTitles) {
  expectRewrite("reroll", R"(
#define AT(i, j) n * (j) + i
__global__ void k(int* u, int n, int i) {
  int e;

  // Edge 1
  e = 1;
  u[AT(i,e)] += u[AT(i-1,e)] * u[AT(i,e)] + u[AT(i,1)];

  // Edge 2
  e = 2;
  u[AT(i,e)] += u[AT(i+2,e)] * u[AT(i,e)] + u[AT(i,2)];

  // Edge 3
  e = 3;
  u[AT(i,e)] += u[AT(i,e)] * u[AT(i,e)] + u[AT(i,3)];
}
)",
                R"(
#define AT(i, j) n * (j) + i
// For each edge in k: di.
static __constant__ const int k_edges[3][1] = {
  {-1}, // Edge 1
  {2}, // Edge 2
  {0}, // Edge 3
};

__global__ void k(int* u, int n, int i) {
  int e;

  // Kept as a loop, so that no chunk holds registers for a later one.
#pragma unroll 1
  for (e = 1; e <= 3; ++e) {
    const int di = k_edges[e - 1][0];
    u[AT(i,e)] += u[AT(i+di,e)] * u[AT(i,e)] + u[AT(i,e)];
  }
}
)");
}

TEST(Reroll, CountsWithAnotherVariableIfTheLastValueIsRead) {
  const Rewritten Result = rewrite("reroll", kernel(R"(
  int e;
  // West
  e = 4;
  out[e] = in[e] * 2; $
  // North
  e = 5;
  out[e] = in[e] * 2; $
  // East
  e = 6;
  out[e] = in[e] * 2; $
  out[0] = e;)"));
  EXPECT_THAT(
      Result,
      Writes("for (int e_value = 4; e_value <= 6; ++e_value) { e = e_value;"));
  EXPECT_THAT(Result, Keeps("// West // North // East"));
  EXPECT_THAT(Result, testing::Not(Keeps("__constant__")));
}

TEST(Reroll, LeavesBare) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
#define BARE(i, j) j * n + i
__global__ void bare(int* u, int n, int i, int j) {
  u[BARE(i, j)] += u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]; // refused: 3 chunks stay apart: a number in which they differ cannot
  u[BARE(i, j + 1)] += u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)];
  u[BARE(i, j + 2)] += u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)];
}
)");
}

TEST(Reroll, LeavesPromoted) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
__device__ int width(char) { return 1; }
__device__ int width(int) { return 4; }
__global__ void promoted(int* u, int n, int i, int j, char c) {
  u[AT(i, j)] += width(c) * u[AT(i, j)] + u[AT(i, j)]; // refused: 3 chunks stay apart: they look alike, but compute differently
  u[AT(i, j)] += width(c + 1) * u[AT(i, j)] + u[AT(i, j)];
  u[AT(i, j)] += width(c + 2) * u[AT(i, j)] + u[AT(i, j)];
}
)");
}

TEST(Reroll, LeavesConstant) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
template <int N> __device__ int times(int x) { return N * x; }
__global__ void constant(int* u, int n, int i, int j) {
  u[AT(i, j)] += times<1>(u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]); // refused: 3 chunks stay apart: a number in which they differ cannot
  u[AT(i, j)] += times<2>(u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]);
  u[AT(i, j)] += times<3>(u[AT(i, j)] * u[AT(i, j)] + u[AT(i, j)]);
}
)");
}

TEST(Reroll, LeavesFolded) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
__global__ void folded(float* u, int n, int i, int j) {
  int e;
  e = 1; u[AT(i, j)] += expf(e) * u[AT(i, j)] + u[AT(i, j)]; // refused: 3 chunks stay apart: math that the compiler may fold
  e = 2; u[AT(i, j)] += expf(e) * u[AT(i, j)] + u[AT(i, j)];
  e = 3; u[AT(i, j)] += expf(e) * u[AT(i, j)] + u[AT(i, j)];
}
)");
}

TEST(Reroll, LeavesPaired) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
__global__ void paired(float* u, int n, int i, int j) {
  int e;
  float s, c;
  e = 1; sincosf(e, &s, &c); u[AT(i, j)] += s * u[AT(i, j)] + c; // refused: 3 chunks stay apart: math that the compiler may fold
  e = 2; sincosf(e, &s, &c); u[AT(i, j)] += s * u[AT(i, j)] + c;
  e = 3; sincosf(e, &s, &c); u[AT(i, j)] += s * u[AT(i, j)] + c;
}
)");
}

TEST(Reroll, LeavesConverted) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
__global__ void converted(int* u, int n, int i, int j) {
  u[AT(i, j)] += short{2 * 1} * u[AT(i, j)] + u[AT(i, j)]; // refused: 3 chunks stay apart: a number in which they differ cannot
  u[AT(i, j)] += short{2 * 2} * u[AT(i, j)] + u[AT(i, j)];
  u[AT(i, j)] += short{2 * 3} * u[AT(i, j)] + u[AT(i, j)];
  if (threadIdx.x < 8) u[AT(i, j)] += u[AT(i, j)] * u[AT(i, j)]; // refused: 3 chunks stay apart: a number in which they differ cannot
  if (threadIdx.x < 4) u[AT(i, j)] += u[AT(i, j)] * u[AT(i, j)];
  if (threadIdx.x < 2) u[AT(i, j)] += u[AT(i, j)] * u[AT(i, j)];
}
)");
}

TEST(Reroll, LeavesChunksThatJump) {
  expectAsMarked("reroll", R"(
#define AT(i, j) n * (j) + i
__global__ void leaving(int* u, int n, int i) {
  for (int j = 0; j < n; ++j) {
    if (u[AT(i + 1, j)] > u[AT(i, j)] * u[AT(i, j)]) break; // refused: 3 chunks stay apart: they hold a jump
    if (u[AT(i + 2, j)] > u[AT(i, j)] * u[AT(i, j)]) break;
    if (u[AT(i + 3, j)] > u[AT(i, j)] * u[AT(i, j)]) break;
    u[j] = 0;
  }
}
)");
}

} // namespace
} // namespace regtrim
