// The cases of `fission` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;

Rewritten launched(const std::string &Body,
                   const std::string &Launch = "k<<<1, 64>>>(p, p, p, p);",
                   const std::string &Before = "") {
  return rewrite("fission=each",
                 Before +
                     "\n__global__ void k(const float *in, float *a, float *b, "
                     "float *c) {\n  const int i = threadIdx.x;\n" +
                     Body +
                     "\n}\nint main(int n, char **) {\n  float *p = 0;\n  " +
                     Launch + "\n}\n");
}

constexpr const char *Three = "a[i] = in[i]; b[i] += in[i + 1]; c[i] = 2;";

TEST(Fission, LaunchesAPartForEachOutput) {
  EXPECT_THAT(launched(Three),
              AllOf(Writes("template <int Part> __global__ void k("),
                    Writes("the memory of a, b and c"),
                    Writes("if (Part == 0) a[i] = in[i]; if (Part == 1) b[i] "
                           "+= in[i + 1]; if (Part == 2) c[i] = 2;"),
                    Writes("k<0><<<1, 64>>>(p, p, p, p); k<1><<<1, 64>>>(p, p, "
                           "p, p); k<2><<<1, 64>>>(p, p, p, p);")));
  EXPECT_THAT(launched(Three, "if (n) k<<<1, 64>>>(p, p, p, p);"),
              Writes("if (n) { k<0>"));
  EXPECT_THAT(
      launched(Three, "k<char><<<1, 64>>>(p, p, p, p);", "template <class T>"),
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
  for (const char *More : {"if (a[i] > 0) { c[i + 64] = 1; }",
                           "float t = in[(int)a[i]]; c[i + 64] = t;",
                           "atomicAdd(a, 1);", "__syncthreads();", "set(a);",
                           "count = 1;", "\n#ifdef X\nc[i] = a[i];\n#endif\n"})
    EXPECT_THAT(launched(Three + std::string(More), "k<<<1, 64>>>(p, p, p, p);",
                         "__device__ int count; __device__ void set(float *to) "
                         "{ *to = 1; }"),
                IsUnchanged())
        << More;
  EXPECT_THAT(launched(Three, "k<<<1, 64>>>(p++, p, p, p);"),
              AllOf(IsUnchanged(), Refuses("cannot be repeated")));
}

} // namespace
} // namespace regtrim
