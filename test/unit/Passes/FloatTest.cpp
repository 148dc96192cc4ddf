// The cases of `float` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Float, LeavesVarying) {
  expectAsMarked("float", R"(
#ifdef PRECISE
typedef double real;
#else
typedef float real;
#endif
template <class T> __global__ void varying(real* r, T* t, float x) {
  r[0] = x * 0.1; // refused: a float whatever the type
  t[0] = x * 0.1; // refused: a float whatever the type
}
template __global__ void varying<float>(real*, float*, float);
)");
}

TEST(Float, KeepsDoublesThatMatter) {
  expectAsMarked("float", R"(
#define HALF(x) (0.5 * (x))
__device__ float pick(float) { return 1; }
__device__ float pick(double) { return 2; }

__global__ void kept(float* v, double* d, float x, int i) {
  d[0] = -pow(d[1], 2.0) + x * 0.1; // becomes: d[0] = -(d[1] * d[1]) + x * 0.1;
  v[0] = pick(x * 0.1) + sizeof(x * 0.1);
  v[1] = x * 1e-60 * 1e50; // refused: outside the range of float
  v[2] = x * 0.1 * d[2]; // refused: a double on purpose
  v[3] = HALF(x); // refused: a macro holds a literal
  v[4] = floor(x * 0.1); // refused: no float form
  v[5] = x * (1.0 - 0.99999999); // refused: needs the precision
  v[7] = log(1.0 + 1e-10 * x); // refused: needs the precision
  v[8] = x * 6.6e-34 * 1.6e-19 / 1.4e-23; // refused: a part of it may be outside
  v[9] = exp(2.0 * x) / (exp(2.0 * x) + 1); // refused: a part of it may be outside
  v[10] = log(1 + exp(2.0 * x)); // refused: a part of it may be outside
  v[6] = pow(x * 0.1, 70.0); // refused: may have a negative base
  d[4] = pow(i, 2); // refused: its base is not a float
  d[5] = pow(x, 2); // refused: would have another type
  auto square = pow(x, 2);
  v[11] = pick(powf(square, 2)); // refused: may use other types
}
)");
}

TEST(Float, SpellsLiteralsInTheTemplatesType) {
  EXPECT_THAT(
      rewrite("float", R"(
template <typename T> __device__ T get(const T *from) { return *from; }
template <typename T> __global__ void k(T *v, double d, float *f) {
  T x = v[0];
  v[1] = x / (1.0 + 0.5 * x);
  v[2] += fmax(x, 010.0);
  v[3] = 0.5 * x * d;
  v[4] = 0.5 * get(f);
}
int main() { k<float><<<1, 1>>>(0, 0, 0); k<double><<<1, 1>>>(0, 0, 0); }
)"),
      testing::AllOf(Writes("Assumes that T is a floating-point type. T x = "
                            "v[0]; v[1] = x / (T(1) + T(0.5) * x); "
                            "v[2] += fmax(x, T(010.0)); v[3] = 0.5 * x * d; "
                            "v[4] = 0.5 * get(f);"),
                     Refuses("a double on purpose")));
  EXPECT_THAT(rewrite("float", R"(
#ifdef BYTES
typedef unsigned char pixel;
#else
typedef float pixel;
#endif
__global__ void k(pixel *v) { v[1] = 0.3 * v[0]; }
)"),
              IsUnchanged());
  EXPECT_THAT(rewrite("float", R"(
template <typename T> __global__ void k(T *v) { v[1] = 0.5 * v[0]; }
int main() { k<float><<<1, 1>>>(0); k<int><<<1, 1>>>(0); }
)"),
              IsUnchanged());
}

TEST(Float, EvaluatesABaseWithAnEffectOnce) {
  EXPECT_THAT(
      rewrite("float",
              "__global__ void k(double *d, int i) { d[0] = pow(d[i++], 2); }"),
      Writes("d[0] = k_power<2>(d[i++]);"));
}

TEST(Float, WritesConstantPowersAsProductsAndRoots) {
  for (const auto &[Exponent, Form] :
       {std::pair("12", "2 / k_power<12>(x)"),
        {"-2", "2 / (1 / (x * x))"},
        {"0.5", "2 / sqrt(x)"},
        {"1.0 / 3", "2 / cbrt(x)"},
        {"-1.5", "2 / (1 / k_power<3>(sqrt(x)))"},
        {"0.25", "2 / sqrt(sqrt(x))"},
        {"0.333", "2 / pow(x, 0.333)"},
        {"40", "2 / pow(x, 40)"}})
    EXPECT_THAT(
        rewrite("float",
                "__global__ void k(double *v, double x) { v[0] = 2 / pow(x, " +
                    std::string(Exponent) + "); }"),
        Keeps(Form));
}

} // namespace
} // namespace regtrim
