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
  r[0] = x * 0.1; // refused: may use other types
  t[0] = x * 0.1; // refused: may use other types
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
  v[6] = pow(x * 0.1, 7.0); // refused: may have a negative base
  d[3] = pow(d[i++], 2); // refused: its base has a side effect
  d[4] = pow(i, 2); // refused: its base is not a float
  d[5] = pow(x, 2); // refused: would have another type
  auto square = pow(x, 2);
  v[11] = pick(powf(square, 2)); // refused: may use other types
}
)");
}

} // namespace
} // namespace regtrim
