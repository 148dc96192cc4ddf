// The cases of `hoist` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Hoist, LeavesDividesUnderAGuard) {
  expectAsMarked("hoist", R"(
__global__ void divides_under_a_guard(int *o, int total, int parts, int n) {
  for (int i = 0; i < n; ++i) {
    if (!parts)
      continue;
    o[i] = total / parts; // refused: 'total / parts' could trap or overflow where the original is not computed
  }
}
)");
}

TEST(Hoist, LeavesDividesAfterAReturn) {
  expectAsMarked("hoist", R"(
__global__ void divides_after_a_return(int *o, int total, int parts) {
  o[0] = parts ? total / parts : 0; // refused: 'total / parts' could trap or overflow
  if (!parts)
    return;
  o[1] = total / parts;
}
)");
}

TEST(Hoist, LeavesLoads) {
  expectAsMarked("hoist", R"(
__global__ void loads(const float *a, float *o, float dt, int n) {
  for (int i = 0; i < n; ++i)
    o[i] += a[0] * dt; // refused: 'a[0] * dt' reads memory
}
)");
}

TEST(Hoist, LeavesReadsAGlobal) {
  expectAsMarked("hoist", R"(
__device__ float gain;
__global__ void reads_a_global(float *o, float dt, int n) {
  for (int i = 0; i < n; ++i)
    o[i] += gain * dt; // refused: 'gain * dt' reads memory
}
)");
}

TEST(Hoist, LeavesDeduced) {
  expectAsMarked("hoist", R"(
__global__ void deduced(float *o) {
  auto slot = 3; // refused: 'slot' has a deduced type
  o[slot] = 1;
}
)");
}

TEST(Hoist, LeavesOverloaded) {
  expectAsMarked("hoist", R"(
__device__ int rank(int) { return 1; }
template <class T> __device__ int rank(T &&) { return 2; }
__global__ void overloaded(int *o) {
  int level = 3;
  o[0] = rank(level); // refused: 'level' could select another overload
}
)");
}

TEST(Hoist, LeavesNamedByAMacro) {
  expectAsMarked("hoist", R"(
#define NEIGHBOUR a[side + 8]
__global__ void named_by_a_macro(const float *a, float *o) {
  int side;
  side = -1;
  o[0] = NEIGHBOUR; // refused: 'side' is named by a macro
  side = 1;
  o[1] = NEIGHBOUR;
}
)");
}

TEST(Hoist, LeavesJumps) {
  expectAsMarked("hoist", R"(
__global__ void jumps(float *o, float u, float v) {
  if (u < 0)
    goto done; // refused: a goto or a nested case label could skip
  o[0] += u * v;
  o[1] += u * v;
done:
  o[2] = 0;
}
)");
}

TEST(Hoist, LeavesOperandChanges) {
  expectAsMarked("hoist", R"(
// The rest have no invariant to name.

__global__ void operand_changes(float *o, float u, float v, int n) {
  for (int i = 0; i < n; ++i) {
    o[i] += u * v;
    u += 1;
  }
}
)");
}

TEST(Hoist, LeavesOperandEscapes) {
  expectAsMarked("hoist", R"(
__device__ void bump(float &value) { value += 1; }
__global__ void operand_escapes(float *o, float u, float v) {
  o[0] += u * v;
  bump(u);
  o[1] += u * v;
}
)");
}

TEST(Hoist, LeavesOperandChangesInAnotherBuild) {
  expectAsMarked("hoist", R"(
__global__ void operand_changes_in_another_build(float *o, float u, float v) {
  o[0] += u * v;
#ifdef DEBUG
  u = 0;
#endif
  o[1] += u * v;
}
)");
}

TEST(Hoist, LeavesOperandShadowed) {
  expectAsMarked("hoist", R"(
__global__ void operand_shadowed(float *o, float u, float v) {
  o[0] += u * v;
  {
    float u = o[2];
    o[1] += u * v;
  }
}
)");
}

TEST(Hoist, LeavesMacroIsASum) {
  expectAsMarked("hoist", R"(
#define PADDED nx + 2
__global__ void macro_is_a_sum(int *o, int nx, int ny) {
  o[0] = PADDED * ny;
  o[1] = PADDED * ny;
}
)");
}

TEST(Hoist, LeavesAFoldOverAPack) {
  expectAsMarked("hoist", R"(
template <class... T> __device__ float folds(int n, T... factors) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += (factors * ...);
  return sum;
}
__global__ void calls_fold(float *o, int n) { o[0] = folds(n, o[1], o[2]); }
)");
}

TEST(Hoist, FastMathLeavesFloatingDivisor) {
  expectAsMarked("hoist", R"(
__global__ void floating_divisor(float *o) {
  float parts = 7; // refused: 'parts' would be folded more exactly than fast math computes
  o[0] = 3.0f / parts;
}
)",
                 {.FastMath = true});
}

TEST(Hoist, FastMathLeavesIntegerDivisor) {
  expectAsMarked("hoist", R"(
__global__ void integer_divisor(float *o) {
  int parts = 7;
  o[0] = 3.0f / parts;
}
)",
                 {.FastMath = true});
}

} // namespace
} // namespace regtrim
