// The cases of `table` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Table, MakesOnlyUnchangingArraysStatic) {
  expectAsMarked("table", R"(
__device__ void fill(float *row) { row[0] = 0; }
__device__ float pick(const float *row, int n) { return row[n]; }
__global__ void k(float *out, int n) {
  float gains[3] = {1, 0.5f, -0.25f}; // becomes: static const float gains[3] = {1, 0.5f, -0.25f};
  const int steps[2][2] = {{1, 2}, {3}}; // becomes: static const int steps[2][2] = {{1, 2}, {3}};
  const float lent[2] = {1, 2}; // becomes: static const float lent[2] = {1, 2};
  float folded[2] = {1, 2}, written[2] = {1, 2};
  float own[2] = {1, out[0]}; // refused: 'own' has an element that is not a constant
  float lanes[2] = {1, warpSize}; // refused: 'lanes' has an element that is not a constant
  float filled[2] = {1, 2};
  fill(filled); // refused: 'filled' is used by reference
  float traced[2] = {1, 2}; // refused: 'traced' may be used differently in another build
#ifdef TRACE
  traced[0] = 0;
#endif
  written[n] = 3;
  out[n] = gains[n] + steps[n][n] + pick(lent, n) + folded[1] + written[1] +
           own[n] + lanes[n] + filled[n] + traced[n];
}
)");
}

TEST(Table, LeavesAConstexprFunctionAlone) {
  EXPECT_THAT(rewrite("table", R"(
__device__ constexpr int step(int n) {
  const int steps[2] = {1, 2};
  return steps[n];
}
__global__ void k(int *out, int n) { out[0] = step(n); }
)"),
              IsUnchanged());
}

} // namespace
} // namespace regtrim
