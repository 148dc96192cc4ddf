// The cases of `fission` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;

Rewritten launched(const std::string &Body,
                   const std::string &Launch = "k<<<1, 64>>>(p, q, r, s);",
                   const std::string &Before = "") {
  return rewrite("fission=each",
                 Before +
                     "\n__global__ void k(const float *in, float *a, float *b, "
                     "float *c) {\n  const int i = threadIdx.x;\n" +
                     Body +
                     "\n}\nint main(int n, char **) {\n  float *p = 0, *q = 0, "
                     "*r = 0, *s = 0, **all = 0;\n  " +
                     Launch + "\n}\n");
}

constexpr const char *Three = "a[i] = in[i]; b[i] += in[i + 1]; c[i] = 2;";

TEST(Fission, LaunchesAPartForEachOutput) {
  EXPECT_THAT(launched(Three),
              AllOf(Writes("template <int Part> __global__ void k("),
                    Writes("the memory of a, b and c"),
                    Writes("if (Part == 0) a[i] = in[i]; if (Part == 1) b[i] "
                           "+= in[i + 1]; if (Part == 2) c[i] = 2;"),
                    Writes("k<0><<<1, 64>>>(p, q, r, s); k<1><<<1, 64>>>(p, q, "
                           "r, s); k<2><<<1, 64>>>(p, q, r, s);")));
  EXPECT_THAT(launched(Three, "if (n) k<<<1, 64>>>(p, q, r, s);"),
              Writes("if (n) { k<0>"));
  EXPECT_THAT(
      launched(Three, "k<char><<<1, 64>>>(p, q, r, s);", "template <class T>"),
      AllOf(Writes("template <int Part, class T>"), Writes("k<2, char><<<")));
}

TEST(Fission, KeepsDependentOutputsTogether) {
  const std::string Body = "float *row = a + i; const float old = row[0]; "
                           "row[0] = 1; b[i] = old; c[i] = 2;";
  EXPECT_THAT(rewrite("fission",
                      "__global__ void k(float *a, float *b, float *c) "
                      "{\nconst int i = threadIdx.x;\n" +
                          Body + "\n}\nint main() { k<<<1, 64>>>(0, 0, 0); }"),
              Writes("if (Part == 0) row[0] = 1; if (Part == 0) b[i] = old; if "
                     "(Part == 1) c[i] = 2;"));
}

TEST(Fission, RefusesWhatAPartWouldDoOtherwise) {
  for (const char *More :
       {"if (a[i] > 0) { c[i + 64] = 1; }",
        "float t = in[(int)a[i]]; c[i + 64] = t;", "atomicAdd(a, 1);",
        "__syncthreads();", "set(a);", "count = 1;",
        "struct Adds { float *to; __device__ ~Adds() { ++*to; } } last{c};",
        "\n#ifdef X\nc[i] = a[i];\n#endif\n"})
    EXPECT_THAT(launched(Three + std::string(More), "k<<<1, 64>>>(p, q, r, s);",
                         "__device__ int count; __device__ void set(float *to) "
                         "{ *to = 1; }"),
                IsUnchanged())
        << More;
  EXPECT_THAT(launched(Three, "k<<<1, 64>>>(p++, q, r, s);"),
              AllOf(IsUnchanged(), Refuses("cannot be repeated")));
}

TEST(Fission, RefusesALaunchThatAnEarlierPartMayDisturb) {
  EXPECT_THAT(launched(Three, "k<<<1, 64>>>(all[0], q, r, s);"),
              AllOf(IsUnchanged(), Refuses("reads memory")));
  EXPECT_THAT(launched(Three, "k<<<1, 64>>>(q + 1, q, r, s);"),
              AllOf(IsUnchanged(), Refuses("may overlap")));
}

TEST(Fission, AssumesNothingOnlyIfEveryBuildPromisesIt) {
  auto With = [](const std::string &Definition) {
    return rewrite("fission", Definition + R"(
__global__ void k(float *APART a, float *APART b) { a[0] = 1; b[0] = 2; }
int main() { k<<<1, 1>>>(0, 0); }
)");
  };
  EXPECT_THAT(With("#define APART __restrict__"),
              AllOf(Writes("Part"), testing::Not(Keeps("Assumes"))));
  EXPECT_THAT(
      With(
          "#ifdef X\n#define APART\n#else\n#define APART __restrict__\n#endif"),
      Writes("Assumes"));
}

} // namespace
} // namespace regtrim
