// The cases of `unroll` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Unroll, KeepsABodyIndentedWhenItsLoopMovesDown) {
  expectRewrite("unroll=1", R"(
__global__ void guarded(float* p, int n) {
  if (n) for (int i = 0; i < n; ++i) {
    p[i] += p[i + n];
  }
}
)",
                R"(
__global__ void guarded(float* p, int n) {
  if (n)
  // Unrolling further would cost registers.
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    p[i] += p[i + n];
  }
}
)");
}

std::string withMacros(const std::string &OtherBuild) {
  return R"macros(
#define PRAGMA(text) _Pragma(#text)
#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define UNROLL_BY(n) PRAGMA(unroll n)
#define NO_UNROLL _Pragma("unroll 1")
#else
#define NO_UNROLL
)macros" +
         OtherBuild + "\n#endif\n";
}

constexpr const char *UsesMacros = R"(
__device__ void clear(float *p) {
  NO_UNROLL for (int i = 0; i < 8; ++i) p[i] = 0;
  UNROLL for (int i = 0; i < 8; ++i) p[i] = 0;
  UNROLL_BY(2) for (int i = 0; i < 8; ++i) p[i] = 0;
}
)";

constexpr const char *TwoLoops = R"(float a[8];
for (int j = 0; j < 8; ++j) a[j] = in[j];
for (int m = 0; m < n; ++m) out[m] = a[n];)";

TEST(Unroll, WritesTheMacrosThatTheFileUses) {
  const std::string Code = kernel(
      TwoLoops,
      withMacros("#define UNROLL\n#define UNROLL_BY(n) PRAGMA(GCC unroll n)") +
          UsesMacros);
  EXPECT_THAT(rewrite("unroll", Code), Writes("a[8]; UNROLL for (int j"));
  const Rewritten Limited = rewrite("unroll=2", Code);
  EXPECT_THAT(Limited, Writes("registers. UNROLL_BY(2) for (int m"));
  EXPECT_THAT(rewrite("unroll=2", Limited.Text), IsUnchanged());
}

TEST(Unroll, AvoidsAMacroThatMayBeMissingOrMoreThanAHint) {
  for (const std::string &Before :
       {withMacros("#define UNROLL _Pragma(\"omp simd\")") + UsesMacros,
        withMacros("") + "#ifdef __CUDA_ARCH__" + UsesMacros + "#endif",
        withMacros("") + UsesMacros + "#ifdef OTHER\n#undef UNROLL\n#endif",
        withMacros("#define TUNED(...)\n#endif\n#ifndef TUNED\n"
                   "#define TUNED(...) __VA_ARGS__") +
            "TUNED(" + UsesMacros + ")",
        withMacros("")})
    EXPECT_THAT(rewrite("unroll", kernel(TwoLoops, Before)),
                Writes("#pragma unroll for (int j"))
        << Before;
  EXPECT_THAT(rewrite("unroll", kernel(TwoLoops, withMacros("")) +
                                    "\n#ifndef UNROLL\n#define UNROLL\n#endif" +
                                    UsesMacros),
              Writes("#pragma unroll for (int j"));
}

TEST(Unroll, AvoidsAMacroThatIgnoresItsFactor) {
  EXPECT_THAT(
      rewrite("unroll=1",
              kernel(std::string(TwoLoops) +
                         "\nHINT(4) for (int j = 0; j < n; ++j) out[j] = 0;",
                     "#define HINT(n) _Pragma(\"unroll\")")),
      Writes("#pragma unroll 1 for (int m"));
}

TEST(Unroll, AvoidsAMacroThatOnlyTheIncluderOfAHeaderHas) {
  EXPECT_THAT(
      rewrite("unroll=2",
              kernel("fill(out, n);",
                     withMacros("") + UsesMacros + "#include \"header.cuh\""),
              {.Header = "__device__ inline void fill(float *p, int n) {\n"
                         "for (int m = 0; m < n; ++m) p[m] = 1;\n}"}),
      Writes("#ifdef __CUDA_ARCH__ #pragma unroll 2 #endif for (int m"));
}

TEST(Unroll, KeepsAMacroOutOfANestThatOpenMpCollapses) {
  EXPECT_THAT(
      rewrite("unroll=2",
              kernel("fill(out, n);", withMacros("") + UsesMacros + R"(
__host__ __device__ void fill(float *p, int n) {
#ifdef _OPENMP
#pragma omp parallel for collapse(2)
#endif
  for (int r = 0; r < n; ++r)
    for (int m = 0; m < n; ++m) p[r * n + m] = 1;
})")),
      Writes("#ifdef __CUDA_ARCH__ #pragma unroll 2 #endif for (int m"));
}

TEST(Unroll, WritesTheMacroOfAmrexInPlaceOfAGuard) {
  const CaseOptions Amrex = {.SystemHeader = R"(
#define TEXT(x) #x
#define AMREX_UNROLL_LOOP(n) _Pragma(TEXT(unroll n))
#define AMREX_GPU_DEVICE __device__)"};
  auto Limit = [&](const std::string &Qualifiers, const std::string &Test,
                   const std::string &Include = "#include <library.h>\n") {
    return rewrite(
        "unroll=4",
        kernel("fill(out, n);",
               Include + Qualifiers +
                   " void fill(float *p, int n) {\nfor (int j = 0; " + Test +
                   "; ++j) p[j] = 1;\n}"),
        Amrex);
  };
  EXPECT_THAT(Limit("AMREX_GPU_DEVICE", "j < n"),
              Writes("AMREX_UNROLL_LOOP(4) for"));
  EXPECT_THAT(Limit("AMREX_GPU_DEVICE", "j < n",
                    "#ifndef PLAIN\n#include <library.h>\n#else\n#define "
                    "AMREX_GPU_DEVICE __device__\n#endif\n"),
              Writes("#ifdef __CUDA_ARCH__ #pragma unroll 4 #endif"));
  // Under nvcc, that macro would hand the pragma to the host compiler.
  EXPECT_THAT(Limit("__host__ __device__", "j < n"),
              Writes("#ifdef __CUDA_ARCH__ #pragma unroll 4 #endif"));
  EXPECT_THAT(Limit("AMREX_GPU_DEVICE", "j < (n > 9 ? n : 9)"),
              Writes("#ifdef __CUDA_ARCH__ #pragma unroll 4 #endif"));
}

TEST(Unroll, LeavesLoopsThatTakeNoPragma) {
  expectAsMarked("unroll", R"(
#define CLEAR(a) do { for (int z = 0; z < 8; ++z) a[z] = 0; } while (0)
#ifdef TUNED
#define HINT _Pragma("unroll 4")
#else
#define HINT
#endif
constexpr int kFactor = 2;
__global__ void refused(float* p, int n) {
  float a[8], large[1024];
  CLEAR(a); // refused: a macro leaves no room for a pragma
  for (int i = 0; i < n; ++i) a[i] += p[i]; // refused: this loop indexes a private array, but its trip count is not
  for (int i = 0; i < 8; ++i) i += a[i] > 0; // refused: this loop indexes a private array, but its trip count is not
  for (int i = 0; i < 1024; ++i) large[i] = p[i]; // refused: this loop is too long
  HINT for (int i = 0; i < 8; ++i) a[i] += p[i]; // refused: a macro or an attribute before this loop may be a pragma
  _Pragma("unroll 2") for (int i = 0; i < 8; ++i) a[i] *= p[i]; // refused: a macro or an attribute before this loop may be a pragma
  ++n; for (int i = 0; i < 8; ++i) a[i] += n; --n; // refused: this loop has statements before and after it
#ifdef TUNED
#pragma unroll 4
#endif
  for (int i = 0; i < 8; ++i) a[i] -= p[i]; // refused: this loop has another pragma, or one behind an #if
#pragma unroll kFactor
  for (int i = 0; i < 8; ++i) a[i] /= p[i]; // refused: this loop's unroll factor is not a plain number
#pragma unroll 1 // The instruction cache is full.
  for (int i = 0; i < 8; ++i) p[i] = a[i] + large[n]; // refused: a comment explains this loop's unroll factor
}
)");
}

TEST(Unroll, LeavesFolded) {
  expectAsMarked("unroll", R"(
__device__ float wave(float phase) { return __sinf(phase); }
// The compiler would compute these itself, and more exactly than the GPU.
__global__ void folded(float* p, int n) {
  float a[8], steps[8], angle = 0.3f;
  for (int i = 0; i < 8; ++i) a[i] = __expf(-0.1f * i); // refused: unrolling may decide whether approximate math gets a constant
  for (int i = 0; i < 8; ++i) a[i] += wave(p[i]) + wave(angle += angle); // refused: unrolling may decide
  for (int i = 0; i < 8; ++i) steps[i] = 1.3f; // refused: unrolling may decide
  p[0] = a[n] + rsqrtf(steps[2]);
}
)");
}

TEST(Unroll, FollowsAGenericLambdaToItsMath) {
  expectAsMarked("unroll=1", R"(
__global__ void k(float* out) {
  const auto wave = [](auto angle) { return __sinf(float(angle)); };
  for (int i = 0; i < 16; ++i) // refused: unrolling may decide whether approximate math
    out[i] = wave(i);
}
)");
}

TEST(Unroll, GuardsAPragmaInAHeaderThatGccMayRead) {
  EXPECT_THAT(rewrite("unroll", R"(
#include "header.cuh"
__global__ void k(float* p) {
  float row[8] = {p[1], p[2]};
  p[0] = sum_of(row);
}
)",
                      {.Header = R"(
#pragma once
#include <cuda_runtime.h>

inline __device__ float sum_of(const float* values) {
  float sum = 0;
  for (int k = 0; k < 8; ++k) sum += values[k];
  return sum;
}
)"}),
              Writes("#ifdef __CUDA_ARCH__ #pragma unroll #endif"));
}

} // namespace
} // namespace regtrim
