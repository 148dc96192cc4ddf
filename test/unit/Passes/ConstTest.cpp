// The cases of `const` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Const, LeavesModified) {
  expectAsMarked("const", R"(
__global__ void modified(float *o, int n) {
  float sum = o[0];
  float2 v = make_float2(o[1], o[2]);
  float pair[2] = {o[3], o[4]};
  while (n--) // refused: 'n' is modified
    sum += o[n]; // refused: 'sum' is modified
  v.x = sum; // refused: 'v' is modified
  pair[1] = v.x + v.y; // refused: 'pair' is modified
  o[0] = pair[0] + pair[1];
}
)");
}

TEST(Const, LeavesWrittenIndirectly) {
  expectAsMarked("const", R"(
__device__ void halve(int &value) { value /= 2; }
__global__ void written_indirectly(int *o) {
  int referenced = o[0];
  int addressed = o[1];
  int assembled = o[2];
  int captured = o[3];
  int chosen = o[4];
  halve(referenced); // refused: 'referenced' is used by reference, by address or by type
  *(char *)&addressed = 1; // refused: 'addressed' is used by reference
  asm("brev.b32 %0, %0;" : "+r"(assembled)); // refused: 'assembled' is used by reference
  [&] { ++captured; }(); // refused: 'captured' is used by reference
  (o[5] ? chosen : o[6]) = 1; // refused: 'chosen' is used by reference
  o[0] = referenced + addressed + assembled + captured + chosen;
}
)");
}

TEST(Const, LeavesTypeIsCopied) {
  expectAsMarked("const", R"(
__global__ void type_is_copied(float *o) {
  float model = o[0];
  decltype(model) copy = o[1]; // refused: 'model' is used by reference, by address or by type
  copy += model;
  o[0] = copy;
}
)");
}

TEST(Const, LeavesPointsIntoItself) {
  expectAsMarked("const", R"(
struct Buffer {
  float cells[2];
  float *cursor;
  __device__ Buffer(float first) : cells{first}, cursor(cells) {}
};
__global__ void points_into_itself(float *o) {
  Buffer buffer(o[0]); // refused: 'buffer' is not a plain local value
  buffer.cursor[1] = 2;
  o[1] = buffer.cells[1];
}
)");
}

TEST(Const, LeavesCalleeDiffersByBuild) {
  expectAsMarked("const", R"(
#ifdef IN_PLACE
__device__ float twice(float &value) { return value *= 2; }
#else
__device__ float twice(const float value) { return value * 2; }
#endif
__global__ void callee_differs_by_build(float *o) {
  float w = o[0];
  o[1] = twice(w);
}
)");
}

TEST(Const, LeavesOverloaded) {
  expectAsMarked("const", R"(
__device__ int rank(const float) { return 1; }
template <class T> __device__ int rank(T &&) { return 2; }
__global__ void overloaded(float *o) {
  float w = o[0];
  o[1] = rank(w); // refused: 'w' could select another overload
}
)");
}

TEST(Const, LeavesWrittenInAnotherBuild) {
  expectAsMarked("const", R"(
#ifdef DEBUG
#define CLAMP(value) value = min(value, 9)
#else
#define CLAMP(value)
#endif
__global__ void written_in_another_build(int *o) {
  int mask = o[0]; // refused: 'mask' may be used differently in another build
  int rounds = o[1]; // refused: 'rounds' may be used differently
  int level = o[2]; // refused: 'level' may be used differently
#ifdef DEBUG
  mask = 0xff;
#endif
#if __CUDA_ARCH__ < 800
  rounds = 2;
#endif
  CLAMP(level);
  o[0] = mask + rounds + level;
}
)");
}

TEST(Const, LeavesWhatAnotherViewWrites) {
  expectAsMarked("const", R"(
__host__ __device__ int written_on_the_host(const int *a) {
  int count = a[0]; // refused: 'count' may be used differently
#ifndef __CUDA_ARCH__
  ++count;
#endif
  return count;
}
template <bool Negate> __device__ int written_in_a_discarded_branch(int *a) {
  int value = a[0]; // refused: 'value' may be used differently
  if constexpr (Negate)
    value = -value;
  return value;
}
struct Reads {
  __device__ static void visit(const int) {}
};
struct Writes {
  __device__ static void visit(int &value) { ++value; }
};
template <class Visitor> __device__ int written_in_one_instantiation(int *a) {
  int value = a[0]; // refused: 'value' may be used differently
  Visitor::visit(value);
  return value;
}
__global__ void calls_helpers(int *o) {
  o[0] = written_on_the_host(o) + written_in_a_discarded_branch<false>(o) +
         written_in_one_instantiation<Reads>(o) +
         written_in_one_instantiation<Writes>(o);
}
)");
}

TEST(Const, FastMathLeavesFloatingDivisor) {
  expectAsMarked("const", R"(
__global__ void floating_divisor(float *o) {
  float parts = 7; // refused: 'parts' would be folded more exactly than fast math computes
  o[0] = 3.0f / parts;
}
)",
                 {.FastMath = true});
}

TEST(Const, FastMathLeavesIntegerDivisor) {
  expectAsMarked("const", R"(
__global__ void integer_divisor(float *o) {
  int parts = 7;
  o[0] = 3.0f / parts;
}
)",
                 {.FastMath = true});
}

TEST(Const, BreaksALongChainAndLeavesTheBreaks) {
  std::string Code =
      "__global__ void k(const float *in, float *out) {\nfloat t0 = in[0];\n";
  for (int N = 1; N < 250; ++N)
    Code += llvm::formatv("float t{0} = t{1} * in[{0}];\n", N, N - 1);
  const Rewritten Once = rewrite("const", Code + "out[0] = t249;\n}\n");
  const Rewritten Twice = rewrite("const", Once.Text);
  EXPECT_EQ(Once.Summary, "const on 248 variables");
  EXPECT_THAT(Twice, IsUnchanged());
  for (const Rewritten &Each : {Once, Twice}) {
    EXPECT_THAT(Each, Refuses("'t100' would lengthen a chain"));
    EXPECT_THAT(Each, Refuses("'t201' would lengthen a chain"));
  }
}

} // namespace
} // namespace regtrim
