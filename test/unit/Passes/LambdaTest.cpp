// The passes on lambdas, and on the other kinds of function that are no plain
// device function.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;
using testing::Not;

/// A framework whose headers are a system's.
CaseOptions withLibrary() {
  return {.SystemHeader = R"(
#define LIBRARY_LAMBDA [=] __host__ __device__
#define LIBRARY_DEVICE __device__
template <class F> __global__ void launcher(F f) { f(int(threadIdx.x)); }
template <class F> void each(const char *, F f) { launcher<<<1, 64>>>(f); }
)"};
}

/// \p Launches, in a host function that has `in`, `out` and `n`.
std::string host(const std::string &Launches, const std::string &Before = "") {
  return withWork("#include <library.h>\n" + Before +
                  "\nvoid step(const float *in, float *out, int n) {\n" +
                  Launches + "\n}\n");
}

Rewritten inLibrary(llvm::StringRef Step, const std::string &Launches,
                    const std::string &Before = "") {
  return rewrite(Step, host(Launches, Before), withLibrary());
}

TEST(Lambda, EachFormIsEdited) {
  expectAsMarked("const", R"(
#include <library.h>
#define OWN_LAMBDA [=] __device__
template <class T> void typed(T *out) {
  each("generic in a template", [=] __device__(const auto i) {
    int twice = 2 * i; // becomes: const int twice = 2 * i;
    out[twice] = 0;
  });
}
void step(float *out, double *wide) {
  float scale = 2;
  each("macro", LIBRARY_LAMBDA(const int i) {
    float a = out[i] * scale; // becomes: const float a = out[i] * scale;
    out[i] = a;
  });
  each("own macro", OWN_LAMBDA(int i) { // becomes: each("own macro", OWN_LAMBDA(const int i) {
    out[i] = scale;
  });
  auto named = [out] __device__(const int i) {
    float b = out[i]; // becomes: const float b = out[i];
    out[i] = b * b;
  };
  each("variable", named);
  typed(out), typed(wide);
}
)",
                 withLibrary());
}

TEST(Lambda, AnEditMustSuitEveryInstantiation) {
  EXPECT_THAT(inLibrary("const", "typed<int>(out), typed<float>(out);", R"(
__device__ void use(int) {}
__device__ void use(float &x) { x = 0; }
template <class T> void typed(float *out) {
  each("", [=] __device__(const int i) { T a = out[i]; use(a); });
})"),
              Keeps("{ T a = out[i];"));
}

TEST(Lambda, IsTheSameOneOnBothSides) {
  // Only the host has the first, and only the host changes `a`.
  EXPECT_THAT(inLibrary("const", R"(
#ifndef __CUDA_ARCH__
  auto first = [=](int i) { return i; };
#endif
  each("", [=] __host__ __device__(const int i) {
    float a = in[i], b = in[i + 1];
    out[i] = use(a) + b;
  });)",
                        R"(
__device__ float use(float x) { return x; }
__host__ float use(float &x) { return ++x; })"),
              Writes("float a = in[i]; const float b"));
}

TEST(Lambda, NestedOnesAreEditedWithTheCodeAroundThem) {
  EXPECT_THAT(inLibrary("const", R"(
  each("", LIBRARY_LAMBDA(const int team) {
    int first = team * n;
    auto row = [=](const int i) {
      float a = in[i];
      $
      $
      out[i] = a;
    };
    int second = first + 1;
    row(second);
  });)"),
              AllOf(Writes("const int first"), Writes("const float a"),
                    Writes("const int second")));
}

TEST(Lambda, ASmallOneMovesWithItsStatement) {
  EXPECT_THAT(
      rewrite("split=chunks", kernel(R"(
  $
  out[1] = [&] { return in[i]; }();

  $)")),
      Writes("out[1] = [&] { return in[i]; }(); } if (k_zero[1] == 0)"));
}

TEST(Lambda, ALargeOneStaysOutsideTheGuards) {
  EXPECT_THAT(rewrite("split=chunks", kernel(R"(
  $

  [&] {
    $

    $
  }();

  $)")),
              AllOf(Writes("} [&] { if (k_2_zero[0] == 0) {"),
                    Writes("} }(); if (k_zero[1] == 0)"),
                    Not(Writes("#else"))));
}

TEST(Lambda, KeepsTheOrderOfItsCaptures) {
  constexpr auto Body = R"((const int i) {
    const int far = i + n;
    out[i] = 0;
    out[far] = 1;
  });)";
  EXPECT_THAT(
      inLibrary("sink", std::string("each(\"\", [=] __device__") + Body),
      AllOf(IsUnchanged(), Refuses("in another order")));
  EXPECT_THAT(
      inLibrary("sink", std::string("each(\"\", [n, out] __device__") + Body),
      Writes("out[i] = 0; const int far"));
}

TEST(Lambda, MovesWhatLeavesItsCapturesInOrder) {
  EXPECT_THAT(inLibrary("sink", R"(each("", [=] __device__(const int i) {
    const int far = i + n;
    const int near = i + 1;
    out[i] = 0;
    out[near] = far;
  });)"),
              Writes("i + n; out[i] = 0; const int near"));
}

TEST(Lambda, OnlyAFixedCopyPassesAStore) {
  constexpr auto Rest = R"( {
    const int far = i + n;
    out[i] = 0;
    out[far] = 1;
  }(i);)";
  auto With = [&](const std::string &Head) {
    // The work makes it large enough to be edited.
    std::string Body = Rest;
    Body.insert(Body.find('}'), "$\n$\n");
    return rewrite("sink", kernel(Head + Body));
  };
  EXPECT_THAT(With("[=](const int i)"), Writes("out[i] = 0; const int far"));
  EXPECT_THAT(With("[&](const int i)"), Refuses("cannot move past a store"));
  EXPECT_THAT(With("[=](const int i) mutable"),
              Refuses("cannot move past a store"));
}

constexpr auto TwoGroups = R"((const int i) {
    $

    $
  });)";

TEST(Lambda, TheHostGetsItsOwnZeros) {
  for (const std::string Head : {"LIBRARY_LAMBDA", "[=] LIBRARY_DEVICE"}) {
    const std::string Before = host("each(\"x flux\", " + Head + TwoGroups);
    const Rewritten Split = rewrite("split=chunks", Before, withLibrary());
    EXPECT_THAT(Split, Writes("#if defined(__CUDACC__) && "
                              "defined(__CUDA_ARCH__) static __constant__ int "
                              "x_flux_zero[2]; #else static const int "
                              "x_flux_zero[2] = {0}; #endif void step("));
    EXPECT_EQ(rewrite("split=remove", Split.Text, withLibrary()).Code,
              rewrite("split=remove", Before, withLibrary()).Code);
  }
}

TEST(Lambda, ZerosThatABuildMayNotUseSaySo) {
  EXPECT_THAT(
      inLibrary("split=chunks", std::string("#ifndef OFF\neach(\"a\", [=] "
                                            "__device__") +
                                    TwoGroups + "\n#endif"),
      Writes("[[maybe_unused]] static __constant__ int a_zero[2]; void step("));
}

TEST(Lambda, IsRerolledForBothSides) {
  EXPECT_THAT(
      inLibrary("reroll", R"(
  each("sum", LIBRARY_LAMBDA(const int i) {
    out[i + n * 1] += in[i] * in[i + n * 4] + in[i + 7] * in[i + n];
    out[i + n * 2] += in[i] * in[i + n * 6] + in[i + 7] * in[i + n];
    out[i + n * 3] += in[i] * in[i + n * 9] + in[i + 7] * in[i + n];
  });)"),
      AllOf(Writes("__constant__ #endif static const int sum_chunks[3]"),
            Writes("#ifdef __CUDA_ARCH__ #pragma unroll 1 #endif for")));
}

TEST(Lambda, GetsNoAsmThatAHostWouldSee) {
  auto With = [](const std::string &Head) {
    return inLibrary("remat", "each(\"\", " + Head + R"((const int i) {
    $
    $
  });)");
  };
  EXPECT_THAT(With("[=] __device__"),
              AllOf(Writes("(int i) {"), Writes("asm volatile")));
  EXPECT_THAT(With("[=] LIBRARY_DEVICE"),
              Writes(R"(not held. asm volatile("" : "+r"(i)); #endif)"));
}

TEST(Lambda, ItsLauncherIsLeftAlone) {
  expectAsMarked("const", R"(
template <class F> __global__ void each(F f) { // refused: it is a launcher
  int i = threadIdx.x;
  f(i);
}
void step(float *out) { each<<<1, 64>>>([=] __device__(const int i) { out[i] = 0; }); }
)");
}

/// A view whose accessor can abort, and a barrier that only the device has.
CaseOptions withViews() {
  return {.SystemHeader = R"(
namespace Kokkos {
struct Atomic {
  float *Place;
  __host__ __device__ operator float() const { return *(volatile float *)Place; }
};
template <class Element> struct View {
  float *Data;
  __host__ __device__ Element operator()(int i, int j) const {
    if (i < 0) __builtin_trap();
    if constexpr (__is_class(Element)) return {Data + i + j};
    else return Data[i + j];
  }
};
inline __host__ __device__ void barrier() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}
template <class F> __global__ void launcher(F f) { f(int(threadIdx.x)); }
})"};
}

Rewritten withViews(llvm::StringRef Step, const std::string &Body) {
  return rewrite(Step, R"(#include <library.h>
void step(Kokkos::View<float &> u, Kokkos::View<Kokkos::Atomic> w) {
  Kokkos::launcher<<<1, 64>>>([u, w] __host__ __device__(const int i) {
)" + Body + "\n});\n}\n",
                 withViews());
}

TEST(View, AnElementIsALoad) {
  EXPECT_THAT(withViews("sink", R"(
    const float a = u(i, 0);
    float b = u(i, 1) * u(i, 2); b *= b;
    u(i, 3) = b;
    u(i, 4) = a;)"),
              AllOf(Writes("b *= b; const float a = u(i, 0); u(i, 3) = b;"),
                    Refuses("cannot move past a store")));
  EXPECT_THAT(withViews("sink", R"(
    const float a = w(i, 0);
    float b = u(i, 1) * u(i, 2); b *= b;
    u(i, 4) = a + b;)"),
              IsUnchanged());
}

TEST(View, IsKnownByTheClassThatHasItsAccessor) {
  for (const auto &[Scope, Class] :
       {std::pair<std::string, std::string>("Kokkos::Impl::BV", "BasicView"),
        {"amrex", "Array4"},
        {"amrex", "ArrayND"},
        {"RAJA::internal", "ViewBase"}})
    EXPECT_THAT(rewrite("sink", R"(#include <library.h>
__global__ void step(const Field *fields, int i) {
  const Field &u = *fields;
  const float a = u(i);
  float b = u(i + 1) * u(i + 2); b *= b;
  u(i + 3) = a + b;
})",
                        {.SystemHeader = llvm::formatv(R"(
namespace {0} {{ template <class T> struct {1} {{
  T *Data;
  __device__ T &operator()(int i) const {{ if (i < 0) __builtin_trap(); return Data[i]; }
}; }
struct Field : {0}::{1}<float> {{};)",
                                                       Scope, Class)
                                             .str()}),
                Writes("b *= b; const float a = u(i);"))
        << Class;
}

TEST(View, IsSplitAroundTheDevicesBarrier) {
  EXPECT_THAT(withViews("split=by-2", R"(
    u(i, 0) = u(i, 1) * u(i, 2) + u(i, 3) * u(i, 4) + u(i, 5);
    Kokkos::barrier();
    u(i, 1) = u(i, 0) * u(i, 2) + u(i, 3) * u(i, 4) + u(i, 5);)"),
              Writes("} Kokkos::barrier(); if (step_zero[1] == 0) {"));
}

TEST(FunctionObject, NamesItsGuardsAfterItsTag) {
  EXPECT_THAT(rewrite("split=by-2", R"(
struct Flux {};
struct Solver {
  float *u;
  __device__ void operator()(Flux, int i) const {
    u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
    u[i + 1] = u[i] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
  }
};
__global__ void step(Solver solver) { solver(Flux(), threadIdx.x); })"),
              Writes("if (Flux_zero[1] == 0) {"));
}

TEST(Constructor, KeepsWhatItsInitialisersUse) {
  expectAsMarked("const", R"(
__device__ float take(float &x) { return x++; }
struct Cell {
  float mass, speed;
  __device__ Cell(float m, // refused: 'm' may be used differently
                  float v) // becomes: const float v)
      : mass(take(m)) {
    float half = v / 2; // becomes: const float half = v / 2;
    speed = half * m;
  }
};
__global__ void k(float *out) { out[0] = Cell(out[1], out[2]).speed; }
)");
}

TEST(Constexpr, StaysAConstantExpression) {
  const std::string Code = kernel("work(in, out, i);", R"(
__host__ __device__ constexpr void work(const float *in, float *out, const int i) {
  int far = i + 9;
  $

  $
  out[far] = 0;
})");
  EXPECT_THAT(rewrite("const", Code), Writes("const int far"));
  EXPECT_THAT(rewrite("split=chunks", Code),
              AllOf(IsUnchanged(),
                    Refuses("a constexpr function cannot have a use of")));
}

TEST(Constexpr, OneStatementStaysOne) {
  auto With = [](const std::string &Specifier) {
    return rewrite("collapse-index", kernel("out[i] = sum(in, n, i, 2);", R"(
#define AT(i, j) ((i) + n * (j))
__device__ )" + Specifier + R"( float sum(const float *u, int n, int i, int j) {
  return u[AT(i, j)] + u[AT(i + 1, j)] + u[AT(i, j + 1)] + u[AT(i - 1, j)];
})"));
  };
  EXPECT_THAT(With("inline"), Not(IsUnchanged()));
  EXPECT_THAT(With("constexpr"), Refuses("more than one statement in C++11"));
}

TEST(Lambda, ADefinitionMayLeaveOutTheQualifiersOfItsDeclaration) {
  const Rewritten Result = inLibrary("const", "each(\"a\", Step{out});", R"(
__host__ __device__ float twice(float);
float twice(float);
float twice(float x) { float sum = x + x; return sum; }
struct Step {
  float *out;
  __host__ __device__ void operator()(int i) const;
};
void Step::operator()(int i) const { float v = twice(out[i]); out[i] = v; }
// Had these become `__host__ __device__` too, Clang would reject the second.
float side() { return 1; }
__device__ float side() { return 2; }
)");
  EXPECT_THAT(Result,
              AllOf(Writes("const float sum"), Writes("const float v")));
}

} // namespace
} // namespace regtrim
