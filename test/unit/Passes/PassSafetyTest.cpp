// Code that tempts a pass into a wrong rewrite.
#include "PassTesting.h"

#include "regtrim/Passes/Passes.h"

using testing::AllOf;
using testing::Not;

namespace regtrim {
namespace {

TEST(Split, LiftsADeclarationThatLaterCodeNeeds) {
  EXPECT_THAT(rewrite("split", kernel("$\nfloat w = in[i];\n\n$\nout[0] = w;")),
              AllOf(Writes("float w = 0; if (k_zero[0] == 0) {"),
                    Writes("w = in[i]; }")));
}

TEST(Split, DoesNotLetALocalHideAMember) {
  EXPECT_THAT(rewrite("split", withWork(R"(struct S { float w;
    __device__ void run(const float *in, float *out, int i) {
      $ out[1] = w;
      float w = in[i];

      $ out[0] = w;
    } };
    __global__ void k(S s, float *p) { s.run(p, p, 0); })")),
              AllOf(Writes("out[1] = w; } float w = in[i];"),
                    Refuses("'w' cannot be declared apart")));
}

TEST(Split, KeepsAConstThatChoosesAnOverload) {
  const std::string Body =
      "$\nconst float a = in[i];\n\n$\nout[0] = limit(a, T());";
  EXPECT_THAT(rewrite("split", kernel(Body, R"(struct T {};
    __device__ double limit(double, T); __device__ float limit(float &, T);)")),
              Writes("const float a = in[i];"));
  // Only the check of the edit sees a rival in another namespace.
  EXPECT_THAT(rewrite("split", kernel(Body, R"(
    namespace n { struct T {}; __device__ float limit(float &, T); }
    using n::T; __device__ double limit(double, T);)")),
              AllOf(Writes("const float a = in[i];"),
                    Refuses("'limit' would call another function")));
}

TEST(Split, KeepsAnInitialiserThatReadsItsVariable) {
  EXPECT_THAT(
      rewrite("split",
              kernel("$\nfloat2 r = {in[i], r.x + 1};\n\n$\nout[0] = r.y;")),
      Writes("float2 r = {in[i], r.x + 1};"));
}

TEST(Split, KeepsATemporaryAlive) {
  EXPECT_THAT(
      rewrite("split",
              kernel("const float *p;\n$\nR a{in[i] * 2};\np = "
                     "at(a);\n\n$\nout[0] = *p;",
                     "struct R { const float &r; };"
                     "__device__ const float *at(R x) { return &x.r; }")),
      Writes("} R a{in[i] * 2};"));
}

TEST(Scope, KeepsACleanupWhereItRan) {
  EXPECT_THAT(
      rewrite("scope",
              kernel(R"(
    float *a __attribute__((cleanup(reset))) = out;
    out[0] = *a;

    float b = in[0];
    out[1] = b;

    float c = in[1];
    out[2] = c;)",
                     "__device__ void reset(float **p) { (*p)[2] = 0; }")),
      AllOf(Writes("{ float b"), Not(Writes("{ float *a"))));
}

TEST(Shared, SharesAUniformValue) {
  EXPECT_THAT(rewrite("shared=uniform",
                      kernel("const float c = in[n];\n$ $\nout[0] = c;")),
              Writes("if (slot == 0) c = in[n]; __syncthreads();"));
}

TEST(Shared, AddsNoBarrierAfterAsmThatMayLeave) {
  for (const char *Leaves : {"ret;", "exit;", "bra END;", "brx.idx t, L;"})
    EXPECT_THAT(
        rewrite("shared=uniform",
                kernel(std::string("if (i == 0) asm volatile(\"") + Leaves +
                       "\");\nconst float c = in[n];\n$ $\nout[0] = c;")),
        AllOf(IsUnchanged(), Refuses("may not reach a barrier")))
        << Leaves;
}

TEST(Shared, ALibraryCallOfConstantsNeedNotBeUniform) {
  EXPECT_THAT(
      rewrite("shared=uniform",
              kernel("const int t = rank(16);\nconst float c = "
                     "in[t];\n$ $\nout[t] = c;",
                     "#include <library.h>"),
              {.SystemHeader = "__device__ inline int rank(int w) { return w * "
                               "threadIdx.y + threadIdx.x; }"}),
      IsUnchanged());
}

TEST(Shared, KeepsTheOperandsOfACompoundAssignment) {
  EXPECT_THAT(
      rewrite(
          "shared=scalars",
          kernel("const V u = {in[0]}, v = {in[1]};\nfloat s = in[i];\n$ $\ns "
                 "/= u * v;\nout[0] = s;",
                 "struct V { float x; }; __device__ V operator/(float s, V v) "
                 "{ return {s / v.x}; }"
                 "__device__ float operator*(V a, V b) { return a.x * b.x; }")),
      Writes("s = s / (u * v);"));
}

TEST(Shared, KeepsAVariableWhoseVolatileWouldChooseAnOverload) {
  EXPECT_THAT(
      rewrite(
          "shared=scalars",
          kernel("const float a = in[i];\n$ $\nout[0] = limit(a);",
                 "__device__ double limit(double v) { return v; }"
                 "__device__ float limit(volatile float &v) { return 0; }")),
      Keeps("const float a = in[i];"));
}

TEST(Const, LeavesAnInitialiserThatKnowsWhenItIsAConstant) {
  const std::string Steps =
      "__device__ constexpr int steps(int) {"
      "return __builtin_is_constant_evaluated() ? 2 : 5; }";
  EXPECT_THAT(
      rewrite("const", kernel("int m = steps(1);\nout[m] = 0;", Steps)),
      AllOf(Not(Keeps("const int m")), Refuses("another value as a constant")));
  EXPECT_THAT(
      rewrite("const", kernel("int a = 1;\nconst int m = steps(a);\nfloat x = "
                              "in[m];\nout[0] = x;",
                              Steps)),
      AllOf(Not(Keeps("const int a")), Writes("const float x")));
}

TEST(Hoist, DoesNotMergeCounters) {
  EXPECT_THAT(
      rewrite(
          "hoist",
          kernel(
              "out[0] = i * n * __COUNTER__;\nout[1] = i * n * __COUNTER__;")),
      Writes("out[0] = i_times_n * __COUNTER__; out[1] = i_times_n * "
             "__COUNTER__;"));
}

TEST(Remat, KeepsAConstThatChoosesAnOverload) {
  EXPECT_THAT(
      rewrite("remat",
              kernel("$\n$\n$\nout[0] = pick(i);",
                     "__device__ int pick(long); __device__ int pick(int &);")),
      AllOf(IsUnchanged(), Refuses("cannot lose its const")));
}

TEST(Outline, KeepsInlineAHelperWhoseAsmReturnsForItsCaller) {
  auto With = [](const std::string &Asm) {
    return rewrite("outline=helpers",
                   kernel("out[0] = rate(in[0]); out[1] = rate(in[1]);",
                          "static __device__ float rate(float x) { asm(\"" +
                              Asm + "\"); return exp(x) * log(x); }"));
  };
  EXPECT_THAT(With(""), Writes("noinline"));
  EXPECT_THAT(With("ret;"), AllOf(IsUnchanged(), Refuses("may hold a `ret`")));
}

TEST(Sink, ALoadPassesOnlyWhatIsShownToWriteNothing) {
  auto Past = [](const std::string &Code) {
    return rewrite("sink", kernel("float a = in[i];\n" + Code + "\nout[n] = a;",
                                  "__device__ void own() {}"));
  };
  EXPECT_THAT(Past("n += __dp4a(n, n, n);"), Writes("n, n); float a = in[i];"));
  EXPECT_THAT(Past("sincosf(1, out, out);"), IsUnchanged());
  EXPECT_THAT(Past("asm(\"pmevent 1;\");"), IsUnchanged());
  EXPECT_THAT(Past("own();"), IsUnchanged());
}

TEST(Sink, AMemberPointerOrAReferenceInATemplateLoads) {
  EXPECT_THAT(
      rewrite("sink",
              kernel("S *p = (S *)out; float S::*m = &S::x;\n"
                     "const float old = p->*m;\np->x = 0;\nout[1] = old;",
                     "struct S { float x; };")),
      Keeps("old = p->*m; p->x = 0;"));
  EXPECT_THAT(rewrite("sink", R"(__device__ int g;
    template <const int &R> __global__ void k(int *out, int n) {
      const int old = R + n;
      g = 7;
      out[0] = old;
    }
    template __global__ void k<g>(int *, int);)"),
              IsUnchanged());
}

// In a generic lambda as written, the parentheses of an initialiser have no
// type.
TEST(EveryPass, ReadsTheInitialisersOfAGenericLambda) {
  const llvm::StringRef Code = R"(
struct Pair {
  double x, y;
  __device__ Pair(double x, double y) : x(x), y(y) {}
};

__global__ void initialises(double *out, const double *in) {
  auto stores = [](auto a) {
    Pair pair(a, a);
    pair.x = 2;
    return pair.x * pair.y;
  };
  auto reads = [](auto a) {
    double copy(a);
    return log(copy);
  };
  out[0] = exp(in[0]) + exp(in[1]);
  for (int i = 1; i < 4; ++i)
    out[i] = stores(in[i]) * reads(in[i]);
}
)";
  for (const Pass &Each : allPasses())
    rewrite(Each.Name, Code);
  EXPECT_THAT(
      rewrite("outline", Code),
      Writes("out[0] = initialises_exp(in[0]) + initialises_exp(in[1]);"));
}

} // namespace
} // namespace regtrim
