// How `pin` writes a sum, once it is known which term to fuse.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;
using testing::Not;

Rewritten pin(llvm::StringRef Terms, const std::string &Body,
              const std::string &Before = "") {
  return rewrite("pin",
                 Before +
                     "\n__global__ void k(double *p, double a, double b, "
                     "double c, double d, float x, int n) {\n" +
                     Body + "\n}\n",
                 {.Pins = Terms});
}

TEST(Pin, FusesTheTermThatIsAskedFor) {
  expectAsMarked("pin", R"(
__global__ void k(double *p, double a, double b, double c, double d, float x, unsigned n) {
  p[n] = a * b + c * d; // becomes: p[n] = __fma_rn(a, b, c * d);
  p[n] = a * b - c * d; // becomes: p[n] = __fma_rn(a, b, -c * d);
  p[n] = a * b - c * d; // becomes: p[n] = __fma_rn(-c, d, a * b);
  p[n] = a * b - c * d; // becomes: p[n] = __dsub_rn(a * b, c * d);
  p[n] = a * b + c * d;
  p[n] -= 3 * (a + b); // becomes: p[n] = __fma_rn(3, -(a + b), p[n]);
  p[n] = -(a * b) - n; // becomes: p[n] = __fma_rn(-a, b, -double(n));
  p[n] = a * b - n * c; // becomes: p[n] = __fma_rn(a, b, -(n * c));
  p[n] = a * (b + c * d) + a; // becomes: p[n] = __fma_rn(a, __fma_rn(c, d, b), a);
  p[n] = x * x + 1; // becomes: p[n] = __fmaf_rn(x, x, 1);
  p[n] = a / (b + c * d); // becomes: p[n] = a / __fma_rn(c, d, b);
}
)",
                 {.Pins = "LLRN-R-LLLRLR"});
}

TEST(Pin, KeepsLineBreaksAndLineEndings) {
  EXPECT_THAT(pin("R", "  p[0] = a +\r\n    (b /\r\n    c) * d;\r").Text,
              testing::HasSubstr("__fma_rn(b /\r\n    c, d,\r\n    a);\r\n"));
}

TEST(Pin, RoundsTheOtherProductWhereAMacroHidesOne) {
  EXPECT_THAT(
      pin("L", "p[0] = SQUARE(a) + c * d;", "#define SQUARE(v) (v * v)"),
      Writes("SQUARE(a) + __dmul_rn(c, d)"));
}

TEST(Pin, BringsAHeldProductToItsSum) {
  EXPECT_THAT(pin("L", "double u = a * b;\np[0] = u - c;"),
              AllOf(Writes("__fma_rn(a, b, -c)"), Not(Keeps("u ="))));
  EXPECT_THAT(pin("L", "double u = a * p[1];\np[1] = a = u;\np[0] = u - c;"),
              Writes("const double u_factor = a; const double u_factor_2 = "
                     "p[1]; double u = u_factor * u_factor_2; p[1] = a = u; "
                     "p[0] = __fma_rn(u_factor, u_factor_2, -c);"));
}

TEST(Pin, CarriesFactorsPastAGuard) {
  EXPECT_THAT(pin("L", R"(
  double r = 0;
  if (k_zero[0] == 0) {
    r = 1. / 6 * p[1];
  }
  if (k_zero[1] == 0) {
    r += p[2];
  }
  p[0] = r;)",
                  "static __constant__ int k_zero[2];"),
              AllOf(Writes("double r_factor = 0; if (k_zero[0] == 0) { "
                           "r_factor = p[1]; } if"),
                    Writes("r = __fma_rn(1. / 6, r_factor, p[2]);")));
}

TEST(Pin, LeavesAVariableThatMayHoldSomethingElse) {
  for (const char *Body : {
           "double u = c;\nif (n) { u = a * b; }\np[0] = u + d;",
           "double u = a * b;\nif (n) u = c;\np[0] = u + d;",
           "double u = a * b;\nwhile (n--) { p[n] = u + d; u = c; }",
           "double u = a * b;\nwhile (n--) u = u + d;\np[0] = u;",
           "double u = a * b;\ndouble *q = &u;\n*q = c;\np[0] = u + d;",
           "float u = a * b;\np[0] = u + d;",
       })
    EXPECT_THAT(pin("L", Body), IsUnchanged()) << Body;
}

TEST(Pin, KeepsADefinitionThatAnotherPathReads) {
  EXPECT_THAT(pin("L", "double u;\nu = a * b;\nif (n) { u += c; }\np[0] = u;"),
              AllOf(Keeps("u = a * b;"), Writes("u = __fma_rn(a, b, c);")));
}

TEST(Pin, LeavesSideEffectsAndTheHost) {
  EXPECT_THAT(pin("R", "p[n++] += a * b;"), IsUnchanged());
  EXPECT_THAT(pin("R", "p[0] = a + b * (a = c);"), IsUnchanged());
  EXPECT_THAT(
      pin("L", "p[0] = f(a);",
          "__host__ __device__ double f(double v) { return v * v + 1; }"),
      IsUnchanged());
}

TEST(Pin, UsesOverloadsWhereTheTypeVaries) {
  expectAsMarked("pin", R"(
template <class Real> __global__ void k(Real *p, Real a, Real b) {
  p[0] = 3 * a + b; // becomes: p[0] = fma(Real(3), a, b);
  p[1] = a * b - b; // becomes: p[1] = fma(a * b, Real(1), -b);
}
template __global__ void k(float *, float, float);
template __global__ void k(double *, double, double);
)",
                 {.Pins = "LN"});
  // With floats, the product is rounded before it is widened.
  EXPECT_THAT(pin("L", "real u = p[1];\np[0] = u * u + a;",
                  "#ifdef SINGLE\ntypedef float real;\n#else\n"
                  "typedef double real;\n#endif"),
              IsUnchanged());
}

} // namespace
} // namespace regtrim
