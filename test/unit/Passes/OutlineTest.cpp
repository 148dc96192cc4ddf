// The cases of `outline` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Outline, LeavesCallsThatMayDiffer) {
  expectAsMarked("outline", R"(
#include <cmath>
#define DECAY(x) exp(-(x))
__device__ double powers(double x, double n) { return pow(x, n) + pow(x + 1, n); } // refused: pow stays inline: an argument may be a constant
__device__ double imported(double x) {
  using std::log;
  return log(x) + log(x + 1); // refused: log stays inline: its name may mean something else
}
__global__ void refused(double* p, const double* in, int n) {
  double scale = in[0], table[2] = {0.5, 1.5};
  if (n)
    scale = 1.3;
  p[1] = exp(scale) + exp(2 * scale); // refused: exp stays inline: an argument may be a constant
  for (int i = 0; i < 2; ++i)
    p[i] += sin(0.1 * i) + sin(table[i]); // refused: sin stays inline: an argument may be a constant
  p[2] = pow(in[3], n) + pow(in[4], n); // refused: pow stays inline: an argument is not a plain float or double
  p[5] = DECAY(in[6]) + DECAY(in[7]); // refused: exp stays inline: a macro holds the call
  p[8] = powers(in[10], in[11]) + powers(in[12], 2) + imported(in[13]);
}
)");
}

TEST(Outline, LeavesSwapped) {
  expectAsMarked("outline", R"(
__global__ void swapped(double* p, const double* in, int n) {
  double a = in[0], b = in[1];
  for (int i = 0; i < n; ++i) {
    a = b;
    b = a;
    a = 1.3;
  }
  p[0] = exp(a); // refused: exp stays inline: an argument may be a constant
  p[1] = log(b) + log(2 * b); // refused: log stays inline: an argument may be a constant
}
)");
}

TEST(Outline, LeavesSeenThrough) {
  expectAsMarked("outline", R"(
__device__ void reset(double* cell) { cell[0] = 1.3; }
__device__ double pointed_to(double x) { return exp(x) + exp(-x); } // refused: exp stays inline: an argument may be a constant
#ifdef FIXED
#define RATE 1.3
#else
#define RATE r[0]
#endif
__global__ void seen_through(double* p, double* q, const double* r) {
  __shared__ double s[2];
  s[0] = 1.3;
  reset(p + 1);
  q[0] = exp(p[1]) + log(s[0]); // refused: exp stays inline: an argument may be a constant // refused: log stays inline: an argument may be a constant
  double x = r[1];
#ifdef FIXED
  x = 1.3;
#endif
  q[1] = sin(x) + cos(RATE); // refused: sin stays inline: an argument may be a constant // refused: cos stays inline: an argument may be a constant
  double (*const chosen)(double) = pointed_to;
  q[2] = pointed_to(r[2]) + chosen(1.3);
}
)");
}

TEST(Outline, WrapsAVectorWithNoConstantPart) {
  expectAsMarked("outline=double", R"(
__global__ void whole(double *out, double x) {
  const double2 a = make_double2(x, 2 * x);
  out[0] = exp(a.y) + exp(2 * a.y); // becomes: out[0] = ..._exp(a.y) + ..._exp(2 * a.y);
}
)");
}

TEST(Outline, ConstantPartOfAVector) {
  expectAsMarked("outline=double", R"(
__global__ void part(double *out, double x) {
  const double2 b = make_double2(x, 1.3);
  out[0] = exp(b.y) + exp(2 * b.y);
}
)");
}

TEST(Outline, ConstantPartMembers) {
  expectAsMarked("outline=double", R"(
struct Gas {
  static constexpr double gamma = 1.3;
  enum { species = 3 };
};
__global__ void members(double *out, const Gas *gas) {
  out[0] = exp(gas->gamma) + exp(2 * gas->gamma);
  out[1] = log(0.1 * gas->species) + log(0.2 * gas->species);
}
)");
}

TEST(Outline, IndirectCallerGenericLambda) {
  expectAsMarked("outline=double", R"(
__device__ double loaded(double a, double b) {
  return exp(a) + exp(b); // becomes: return ..._exp(a) + ..._exp(b);
}
__device__ double resolved_late(double c, double d) {
  return exp(c) + exp(d);
}
__global__ void generic_lambda(const double *s, double *out) {
  const auto first = [](auto x) { return loaded(x, x * x); };
  const auto second = [](auto x) { return resolved_late(x, x * x); };
  out[0] = first(s[0]) + loaded(s[1], s[2]);
  out[1] = second(1.3) + resolved_late(s[3], s[4]);
}
)");
}

TEST(Outline, IndirectCallerConstructs) {
  expectAsMarked("outline=double", R"(
__device__ void put(double *to, double value) { *to = value; }
__device__ double below_constructor(double *e, double f) {
  put(e + 2, f);
  return exp(e[0]) + exp(e[1]);
}
struct Rate {
  double value;
  __device__ Rate(double *s) : value(below_constructor(s, s[3])) {}
};
template <int N> __global__ void constructs(double *s, double *out) {
  put(s, 1.3);
  out[N] = Rate(s).value;
}
template __global__ void constructs<1>(double *, double *);
)");
}

TEST(Outline, IndirectCallerRun) {
  expectAsMarked("outline=double", R"(
__device__ double doubled(double value) { return 2 * value; }
__device__ double beside_lambda(double g, double h) {
  return exp(doubled(g)) + exp(doubled(h));
}
template <class Body> __global__ void run(Body body, double *s) {
  s[0] = beside_lambda(body(), body()) + doubled(s[1]);
}
template <int N> void launch(double *s) {
  run<<<1, 1>>>([] __device__() -> double { return doubled(1.3); }, s);
}
template void launch<1>(double *);
)");
}

TEST(Outline, IndirectCallerCaptures) {
  expectAsMarked("outline=double", R"(
constexpr __host__ __device__ double tripled(double value) { return 3 * value; }
template <class Body> __global__ void captures(Body body, double *s) {
  s[0] = exp(body()) + exp(tripled(s[1]));
}
template <int N> void launch_with_rate(double *s) {
  constexpr double rate = tripled(0.65);
  captures<<<1, 1>>>([=] __device__() -> double { return rate; }, s);
}
template void launch_with_rate<1>(double *);
)");
}

TEST(Outline, InstantiationsStep) {
  expectAsMarked("outline=double", R"(
template <int N> __device__ double all_loaded(double x, double y) {
  return N * exp(x) + exp(y); // becomes: return N * ..._exp(x) + ..._exp(y);
}
template <int N> __device__ double once_constant(double u, double v) {
  return N * exp(u) + exp(v);
}
__device__ double shared_by_both(double p, double q) {
  return exp(p) + exp(q);
}
template <int N> __device__ double start(const double *s) { return s[N]; }
template <> __device__ double start<2>(const double *) { return 1.3; }
template <int N> __global__ void step(const double *s, double *out) {
  out[0] = all_loaded<N>(s[0], s[1]);
  out[1] = once_constant<N>(start<N>(s), start<N>(s + 1));
  out[2] = shared_by_both(start<N>(s + 2), start<N>(s + 3));
  out[3] = log(start<N>(s + 4)) * log(start<N>(s + 5));
}
template __global__ void step<1>(const double *, double *);
template __global__ void step<2>(const double *, double *);
template __global__ void step<3>(const double *, double *);
)");
}

TEST(Outline, PointerCallerDirect) {
  expectAsMarked("outline=double", R"(
__device__ double loaded[2], named[2], overridden[2], converted[2], generic[2];
__device__ double called_directly() {
  return exp(loaded[0]) + exp(loaded[1]); // becomes: return ..._exp(loaded[0]) + ..._exp(loaded[1]);
}
__device__ double by_pointer() {
  return exp(named[0]) + exp(named[1]);
}
__device__ double below_override() {
  return exp(overridden[0]) + exp(overridden[1]);
}
__device__ double below_lambda() {
  return exp(converted[0]) + exp(converted[1]);
}
__device__ double below_generic_lambda() {
  return exp(generic[0]) + exp(generic[1]);
}
__global__ void direct(double *out) {
  out[0] = called_directly() + by_pointer() + below_override() +
           below_lambda() + below_generic_lambda();
}
struct Model {
  __device__ virtual double rate() const = 0;
};
struct Arrhenius : Model {
  __device__ double rate() const override { return below_override(); }
};
__device__ double apply(double (*function)()) { return function(); }
__device__ double rate_of(const Model &model) { return model.rate(); }
using Rate = double (*)(int);
__device__ Rate lambda_rate, generic_rate;
__global__ void choose() {
  lambda_rate = [](int) { return below_lambda(); };
  generic_rate = [](auto) { return below_generic_lambda(); };
}
__global__ void indirect(double *out) {
  loaded[0] = named[0] = overridden[0] = converted[0] = generic[0] = 1.3;
  out[0] = apply(by_pointer) + rate_of(Arrhenius()) + lambda_rate(0) +
           generic_rate(0);
}
)");
}

TEST(Outline, UnlistedCallPlain) {
  expectAsMarked("outline=double", R"(
#include <cuda/std/functional>
__device__ double called_plainly(double a) {
  return exp(a) + exp(2 * a); // becomes: return ..._exp(a) + ..._exp(2 * a);
}
__device__ double below_constructor(double b) {
  return exp(b) + exp(2 * b);
}
__device__ double below_aggregate(double c) {
  return exp(c) + exp(2 * c);
}
struct Constructed {
  double rate = below_constructor(1.3);
};
struct Aggregate {
  int species;
  double rate = below_aggregate(1.3);
};
struct Model {
  __device__ virtual double rate(double) const = 0;
};
struct Arrhenius : Model {
  __device__ double rate(double d) const override {
    return exp(d) + exp(2 * d);
  }
};
struct Invoked {
  __device__ double operator()(double e) const {
    return exp(e) + exp(2 * e);
  }
};
struct Cell {
  double f;
  __device__ double rate() const {
    return exp(f) + exp(2 * f);
  }
};
struct Cursor {
  double g;
  __device__ double operator*() const {
    return exp(g) + exp(2 * g);
  }
  __device__ void operator++() { g += 1; }
  __device__ bool operator!=(Cursor end) const { return g < end.g; }
};
struct Range {
  __device__ Cursor begin() const { return {1.3}; }
  __device__ Cursor end() const { return {2}; }
};
__global__ void plain(double *out, double x, Cell cell, Cursor cursor) {
  out[0] = called_plainly(x) + below_constructor(x) + below_aggregate(x) +
           Arrhenius().rate(x) + Invoked()(x) + cell.rate() + *cursor;
}
__global__ void unlisted(double *out) {
  const Model &model = Arrhenius();
  const auto method = &Cell::rate;
  out[0] = Constructed().rate + Aggregate{1}.rate + model.rate(1.3) +
           cuda::std::invoke(Invoked(), 1.3) + (Cell{1.3}.*method)();
  for (double each : Range())
    out[1] += each;
}
)");
}

TEST(Outline, UntracedCodeReads) {
  expectAsMarked("outline=double", R"(
struct Reader {
  double first;
  __device__ explicit Reader(const double *from) : first(from[0]) {}
};
__global__ void reads(double *out, double *a) {
  const Reader reader(a);
  out[0] = exp(a[0]) + exp(a[1]) + reader.first; // becomes: out[0] = ..._exp(a[0]) + ..._exp(a[1]) + reader.first;
}
)");
}

TEST(Outline, UntracedCodeConstructs) {
  expectAsMarked("outline=double", R"(
struct Filler {
  double *cell;
  __device__ explicit Filler(double *into) : cell(into) { cell[0] = 1.3; }
};
__global__ void constructs(double *out, double *b) {
  const Filler filler(b);
  out[0] = exp(b[0]) + exp(b[1]);
}
)");
}

TEST(Outline, UntracedCodePlaces) {
  expectAsMarked("outline=double", R"(
#include <new>
__global__ void places(double *out, double *c) {
  new (c) double(1.3);
  out[0] = exp(c[0]) + exp(c[1]);
}
)");
}

TEST(Outline, UntracedCodePoints) {
  expectAsMarked("outline=double", R"(
__device__ void fill(double *into) { into[0] = 1.3; }
__global__ void points(double *out, double *d) {
  void (*const prepare)(double *) = fill;
  prepare(d);
  out[0] = exp(d[0]) + exp(d[1]);
}
)");
}

TEST(Outline, UntracedCodeOverrides) {
  expectAsMarked("outline=double", R"(
__device__ double measured;
struct Model {
  __device__ virtual void prepare(double *) const {}
  __device__ virtual double rate() const { return measured; }
};
struct Fixed : Model {
  __device__ void prepare(double *into) const override { into[0] = 1.3; }
  __device__ double rate() const override { return 1.3; }
};
__global__ void overrides(double *out, double *e) {
  const Model &model = Fixed();
  model.prepare(e);
  out[0] = exp(e[0]) + exp(e[1]);
  out[1] = log(model.rate()) + log(2 * model.rate());
}
)");
}

TEST(Outline, UntracedCodeBinds) {
  expectAsMarked("outline=double", R"(
struct View {
  double *cells;
  __device__ void bind(double *to) { cells = to; }
};
__global__ void binds(double *out, double *f) {
  View view;
  view.bind(f);
  view.cells[0] = 1.3;
  out[0] = exp(f[0]) + exp(f[1]);
}
)");
}

TEST(Outline, UntracedCodeInherits) {
  expectAsMarked("outline=double", R"(
struct View {
  double *cells;
  __device__ void bind(double *to) { cells = to; }
};
struct Clearer {
  __device__ explicit Clearer(const View &view) { view.cells[0] = 1.3; }
};
struct Heir : Clearer {
  using Clearer::Clearer;
};
__global__ void inherits(double *out, View g) {
  const Heir heir(g);
  out[0] = exp(g.cells[0]) + exp(g.cells[1]);
}
)");
}

TEST(Outline, UntracedCodeReturns) {
  expectAsMarked("outline=double", R"(
__shared__ double coefficients[2];
__device__ double *scratch() { return coefficients; }
__global__ void returns(double *out) {
  scratch()[0] = 1.3;
  out[0] = exp(coefficients[0]) + exp(coefficients[1]);
}
)");
}

TEST(Outline, UntracedCodePointsToSetter) {
  expectAsMarked("outline=double", R"(
__shared__ double coefficients[2];
__device__ void set_up() { coefficients[0] = 1.3; }
__global__ void points_to_setter(double *out) {
  void (*const prepare)() = set_up;
  prepare();
  out[0] = log(coefficients[0]) + log(coefficients[1]);
}
)");
}

TEST(Outline, UntracedCodeSwaps) {
  expectAsMarked("outline=double", R"(
#include <cuda/std/utility>
__global__ void swaps(double *out, double *h) {
  double fresh = 1.3;
  cuda::std::swap(h[0], fresh);
  out[0] = exp(h[0]) + exp(h[1]);
}
)");
}

TEST(Outline, UntracedCodeCopies) {
  expectAsMarked("outline=double", R"(
__device__ double measured;
struct Model {
  __device__ virtual void prepare(double *) const {}
  __device__ virtual double rate() const { return measured; }
};
struct Ray {
  double3 origin;
  __device__ explicit Ray(double3 from) : origin(from) {}
};
__global__ void copies(double *out, double3 i, const Model *model) {
  const Ray ray(i);
  out[0] = exp(i.x) + exp(i.y) + ray.origin.z * model->rate(); // becomes: out[0] = ..._exp(i.x) + ..._exp(i.y) + ray.origin.z * model->rate();
}
)");
}

TEST(Outline, KeepsTheWrapperInlineOnTheHost) {
  EXPECT_THAT(
      rewrite("outline", R"(
__host__ __device__ double both(double x) { return exp(x) + exp(-x); }
__global__ void k(double *p) { p[0] = both(p[1]); }
)"),
      Writes("defined(__CUDA_ARCH__) __attribute__((noinline, const)) #endif "
             "#if defined(__CUDACC__) || defined(__HIPCC__) __host__ "
             "__device__ #endif static auto both_exp"));
}

} // namespace
} // namespace regtrim
