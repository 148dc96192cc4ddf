// The cases of `select` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;

TEST(Select, RewritesReadsAndWrites) {
  expectRewrite("select", R"(
__global__ void k(const float *in, float *out, int n) {
  float w[3];
  for (int j = 0; j < 3; ++j) w[j] = in[j];
  w[n + 1] = 0.5;
  w[n & 1] += in[4] * in[5];
  out[0] = 2 * w[n];
}
)",
                R"(
__global__ void k(const float *in, float *out, int n) {
  float w[3] = {};
  for (int j = 0; j < 3; ++j) w[j] = in[j];
  for (int k_2 = 0; k_2 < 3; ++k_2)
    w[k_2] = k_2 == n + 1 ? static_cast<float>(0.5) : w[k_2];
  const auto w_value = in[4] * in[5];
  for (int k_2 = 0; k_2 < 3; ++k_2)
    w[k_2] = k_2 == (n & 1) ? w[k_2] + w_value : w[k_2];
  out[0] = 2 * (n == 0 ? w[0] : n == 1 ? w[1] : w[2]);
}
)");
}

TEST(Select, RefusesWhatCannotBeRepeated) {
  EXPECT_THAT(
      rewrite("select", kernel("float w[2] = {}; w[n++] = 1; out[i] = w[0];")),
      AllOf(IsUnchanged(), Refuses("a subscript that cannot be repeated")));
  EXPECT_THAT(rewrite("select", kernel("float w[2] = {}; out[i] = w[n] = 1;")),
              AllOf(IsUnchanged(), Refuses("in the middle of a statement")));
  EXPECT_THAT(
      rewrite("select", kernel("float w[N] = {}; w[n] = 1; out[i] = w[0];",
                               "#ifndef N\n#define N 2\n#endif")),
      IsUnchanged());
}

TEST(Select, KeepsTheMeaningOfItsOperands) {
  EXPECT_THAT(
      rewrite("select", kernel("int w[2] = {}; w[n] *= GAIN; w[threadIdx.y] "
                               "xor_eq 5; out[i] = w[0];",
                               "#define GAIN n")),
      AllOf(Writes("w[k_2] * (GAIN)"),
            Writes("static_cast<int>(threadIdx.y) ? w[k_2] ^ 5")));
  for (const char *Write :
       {"int *p = w; w[p[0]] = 1;",
        "struct { unsigned bits : 3; } b = {2}; w[n] /= b.bits;"})
    EXPECT_THAT(rewrite("select", kernel("int w[2] = {};" + std::string(Write) +
                                         "out[i] = w[0];")),
                IsUnchanged())
        << Write;
}

TEST(Select, NeedsEveryCallerToPassOneLength) {
  const std::string Helper =
      "static __device__ void put(float *w, int at) { w[at] = 1.f; }";
  auto Called = [&](const std::string &Body) {
    return rewrite("select",
                   kernel("float a[2] = {}, b[2] = {}, c[3] = {}, d[2];" +
                              Body + "out[i] = a[0] + b[0] + c[0] + d[0];",
                          Helper));
  };
  EXPECT_THAT(Called("put(a, n); put(b, i);"),
              Writes("k < 2; ++k) w[k] = k == at ? 1.f : w[k];"));
  for (const char *Other :
       {"put(c, i);", "put(d, i);", "put(out, i);", "put(b + 1, i);"})
    EXPECT_THAT(Called("put(a, n);" + std::string(Other)), IsUnchanged())
        << Other;
}

} // namespace
} // namespace regtrim
