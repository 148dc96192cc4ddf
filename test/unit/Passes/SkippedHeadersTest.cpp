// Edits that a header would make wrong, which only another build includes.
#include "PassTesting.h"

using testing::Not;

namespace regtrim {
namespace {

std::string orHeader(const std::string &Parsed) {
  return "\n#ifdef OTHER\n#include \"header.cuh\"\n#else\n" + Parsed +
         "\n#endif\n";
}

TEST(SkippedHeaders, AFunctionMayTakeAReferenceThere) {
  const std::string Code = kernel("int a = n;\nclamp(a);\nout[a] = 0;",
                                  orHeader("__device__ void clamp(int);"));
  EXPECT_THAT(rewrite("const", Code, {.Header = "int unrelated;"}),
              Writes("const int a"));
  EXPECT_THAT(
      rewrite("const", Code, {.Header = "__device__ void clamp(int &);"}),
      Not(Keeps("const int a")));
}

TEST(SkippedHeaders, AMacroMayStoreThere) {
  const std::string Code = kernel(
      "const float a = in[i];\nn = TRACE(out);\nif (n) return;\nout[0] = a;",
      orHeader("#define TRACE(p) (n * 2)"));
  EXPECT_THAT(rewrite("sink", Code), Writes("return; const float a"));
  EXPECT_THAT(rewrite("sink", Code, {.Header = "#define TRACE(p) (p[i] = 1)"}),
              IsUnchanged());
}

TEST(SkippedHeaders, AMacroMayNameTheHeader) {
  EXPECT_THAT(
      rewrite("const",
              kernel("int a = n;\nclamp(a);\nout[a] = 0;",
                     "#ifdef OTHER\n#define HELPERS \"header.cuh\"\n#else\n"
                     "#define HELPERS <library.h>\n#endif\n#include HELPERS\n"),
              {.Header = "__device__ void clamp(int &);",
               .SystemHeader = "__device__ void clamp(int);"}),
      Not(Keeps("const int a")));
}

TEST(SkippedHeaders, ALaunchMayBeLargerThere) {
  const std::string Code = kernel("$") + orHeader("");
  EXPECT_THAT(rewrite("bounds=block", Code), Writes("__launch_bounds__(64)"));
  EXPECT_THAT(rewrite("bounds=block", Code,
                      {.Header = "void wide() { k<<<1, 512>>>(0, 0, 0); }"}),
              IsUnchanged());
}

TEST(SkippedHeaders, OnlyAWordAtAPasteMayStartTheNameOfAKernel) {
  auto Bound = [](const std::string &Use) {
    const std::string Header = "#define JOIN(a, b) a##b\n" + Use;
    return rewrite("bounds=block",
                   withWork("__global__ void step(const float *in, float *out, "
                            "int i) { $ }\nint main() { step<<<1, 64>>>(0, 0, "
                            "0); }") +
                       orHeader(""),
                   {.Header = Header});
  };
  EXPECT_THAT(Bound("void note(int s) { int JOIN(x, 1) = s; }"),
              Writes("__launch_bounds__(64)"));
  EXPECT_THAT(Bound("void wide() { JOIN(s, tep)<<<1, 512>>>(0, 0, 0); }"),
              IsUnchanged());
  EXPECT_THAT(Bound("#define PICK() JOIN\nvoid wide() { PICK()(s, tep)<<<1, "
                    "512>>>(0, 0, 0); }"),
              IsUnchanged());
}

TEST(SkippedHeaders, OneInUtf16DoesNoHarm) {
  EXPECT_THAT(rewrite("const", kernel("int a = n;\nout[a] = 0;", orHeader("")),
                      {.Header = {"\xff\xfe/\0/\0", 6}}),
              Writes("const int a"));
}

TEST(SkippedHeaders, APrototypeMayHaveACapThere) {
  EXPECT_THAT(
      rewrite("bounds", kernel("$", orHeader("")),
              {.Header = "__global__ void __launch_bounds__(64) k(const float "
                         "*, float *, int);",
               .Budget = 32}),
      Refuses("a header that only another build includes"));
}

} // namespace
} // namespace regtrim
