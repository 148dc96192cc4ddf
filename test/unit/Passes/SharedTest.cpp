// The cases of `shared` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Shared, LeavesEscapes) {
  expectAsMarked("shared=arrays", R"(
__device__ void fill(int* to, int n) { to[n] = n; }
__global__ void escapes(int* p, int n) {
  int a[4];
  fill(a, n); // refused: 'a' is used by reference, by address or by type
  p[0] = a[n];
}
void launch(int* p, int n) {
  escapes<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, LeavesAVariableThatIsOnlyOneConstant) {
  EXPECT_THAT(rewrite("shared=scalars", R"(
__global__ void step(float* p, int n) {
  float tolerance, first;
  tolerance = 1e-6f;
  first = p[n];
  for (int i = 0; i < n; ++i) p[i] = p[i + 1] * p[i + 2] + p[i + 3] * p[i + 4];
  p[0] = first + tolerance;
}
int main() { step<<<1, 64>>>(nullptr, 1); }
)"),
              testing::AllOf(Writes("first_slots"),
                             testing::Not(Writes("tolerance_slots"))));
}

TEST(Shared, OffersFewerScalars) {
  const llvm::StringRef Code = R"(
__global__ void step(float* p, int n) {
  float first = p[n];
  float second = p[n + 7];
  float third = p[n + 9];
  for (int i = 0; i < n; ++i) p[i] = p[i + 1] * p[i + 2] + p[i + 3] * p[i + 4];
  p[0] = first + second * third;
}
int main() { step<<<1, 64>>>(nullptr, 1); }
)";
  const auto Moved = [&](llvm::StringRef Step) {
    return llvm::StringRef(rewrite(Step, Code).Code).count("_slots[64]");
  };
  EXPECT_EQ(Moved("shared=scalars"), 3U);
  EXPECT_EQ(Moved("shared=scalars:2"), 2U);
  EXPECT_EQ(Moved("shared=scalars:1"), 1U);
  // It would be the same patch as `scalars`.
  EXPECT_EQ(Moved("shared=scalars:4"), 0U);
}

TEST(Shared, LeavesAHelperThatOtherFilesCanCall) {
  const auto Helper = [](const std::string &Linkage) {
    return rewrite("shared=arrays",
                   Linkage + R"(__device__ void count(int* p, int n) {
  int a[4] = {0};
  a[n] = p[n];
  p[0] = a[p[1]];
}
__global__ void narrow(int* p, int n) { count(p, n); }
int main() { narrow<<<1, 64>>>(nullptr, 1); }
)",
                   {.OtherUnit = R"(__device__ void count(int* p, int n);
__global__ void wide(int* p, int n) { count(p, n); }
void run(int* p) { wide<<<1, 512>>>(p, 1); }
)",
                    .Relocatable = true});
  };
  EXPECT_THAT(Helper(""),
              testing::AllOf(IsUnchanged(), Refuses("may call it")));
  EXPECT_THAT(Helper("static "), Writes("a[4][64]"));
}

TEST(Shared, LeavesAHelperThatALibraryCallsThroughAPointer) {
  for (const std::string Address : {"&thunk<F>", "&F::run"})
    EXPECT_THAT(rewrite("shared=arrays", R"(#include <library.h>
struct Counter {
  static __device__ void run(int* p, int n) {
    int a[4] = {0};
    a[n] = p[n];
    p[0] = a[p[1]];
  }
};
__device__ void (*task)(int*, int) = thunk_of<Counter>();
__global__ void narrow(int* p, int n) { Counter::run(p, n); }
__global__ void wide(int* p, int n) { task(p, n); }
int main() {
  narrow<<<1, 64>>>(nullptr, 1);
  wide<<<1, 512>>>(nullptr, 1);
}
)",
                        {.SystemHeader = R"(
template <class F> __device__ void thunk(int* p, int n) { F::run(p, n); }
template <class F> __device__ constexpr auto thunk_of() { return )" +
                                         Address + "; }\n"}),
                testing::AllOf(IsUnchanged(), Refuses("may call it")));
}

TEST(Shared, LeavesMeasured) {
  expectAsMarked("shared=arrays", R"(
__global__ void measured(int* p, int n) {
  int a[4];
  a[n] = p[1];
  p[0] = a[n] + sizeof(a); // refused: 'a' has a use that cannot be redirected
}
void launch(int* p, int n) {
  measured<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, LeavesIndexSteps) {
  expectAsMarked("shared=arrays", R"(
__global__ void index_steps(int* p, int n) {
  int a[4] = {};
  a[n++] += p[1]; // refused: 'a' has a use that cannot be redirected
  p[0] = a[n];
}
void launch(int* p, int n) {
  index_steps<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, LeavesInitialised) {
  expectAsMarked("shared=arrays", R"(
__global__ void initialised(int* p, int n) {
  int a[2] = {1, p[1]}; // refused: 'a' has an initialiser other than zero
  p[0] = a[n];
}
void launch(int* p, int n) {
  initialised<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, LeavesFolded) {
  expectAsMarked("shared=arrays", R"(
__global__ void folded(int* p, int n) {
  float a[2]; // refused: 'a' may bring a constant to approximate math
  a[0] = 1.3f;
  a[1] = p[n];
  p[0] = __sinf(a[0]) + a[1];
}
void launch(int* p, int n) {
  folded<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, LeavesDebugged) {
  expectAsMarked("shared=arrays", R"(
__device__ void fill(int* to, int n) { to[n] = n; }
__global__ void debugged(int* p, int n) {
  int a[4]; // refused: 'a' may be used differently in another build
  a[n] = p[1];
#ifdef DEBUG
  fill(a, 0);
#endif
  p[0] = a[n];
}
void launch(int* p, int n) {
  debugged<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, LeavesAnySize) {
  expectAsMarked("shared=arrays", R"(
__global__ void any_size(int* p, int n) { // refused: no slot for each thread: the block size of any_size is unknown
  int a[4];
  a[n] = p[1];
  p[0] = a[p[2]];
}
void launch(int* p, int n) {
  any_size<<<1, n>>>(p, n);
}
)");
}

TEST(Shared, LeavesTooLarge) {
  expectAsMarked("shared=arrays", R"(
__global__ void too_large(int* p, int n) {
  int a[64]; // refused: 'a' needs more shared memory than the block can spare
  a[n] = p[1];
  p[0] = a[p[2]];
}
void launch(int* p, int n) {
  too_large<<<1, 1024>>>(p, n);
}
)");
}

TEST(Shared, LeavesDynamic) {
  expectAsMarked("shared=arrays", R"(
__global__ void dynamic(int* p, int n) { // refused: how much shared memory dynamic uses is not known
  extern __shared__ int tile[];
  int a[4];
  a[n] = p[1];
  tile[threadIdx.x] = a[p[2]];
}
void launch(int* p, int n) {
  dynamic<<<1, 64, n>>>(p, n);
}
)");
}

TEST(Shared, LeavesUniformAfterAnEarlyReturn) {
  expectAsMarked("shared=arrays", R"(
__host__ __device__ int both_sides(int* p, int n) { // refused: it may also be compiled for the host
  int a[4];
  a[n] = p[1];
  return a[p[2]];
}
__global__ void leaves_early(int* p, const int* q, int n) {
  if (threadIdx.x >= n) return; // refused: 'scale' is uniform, but some threads may not reach a barrier
  const int scale = q[0];
  for (int k = 0; k < n; ++k) p[threadIdx.x] += q[k] * q[k + 1] + q[k + 2];
  p[threadIdx.x] *= scale + both_sides(p, n);
}
void launch(int* p, int n) {
  leaves_early<<<1, 64>>>(p, p, n);
}
)");
}

TEST(Shared, LeavesRecursive) {
  expectAsMarked("shared=arrays", R"(
__device__ int descend(int* p, int n) { // refused: recursive makes calls that may be recursive
  int a[4];
  a[n] = n ? descend(p, n - 1) + descend(p + 1, n - 1) : 0;
  return a[p[2]];
}
__global__ void recursive(int* p, int n) { p[0] = descend(p, n); }
void launch(int* p, int n) {
  recursive<<<1, 64>>>(p, n);
}
)");
}

TEST(Shared, UntracedConstantPoints) {
  expectAsMarked("shared=arrays", R"(
__device__ void put(double *into, double value) { *into = value; }
__global__ void points(double *out) {
  double a[2]; // refused: 'a' may bring a constant to approximate math
  a[0] = 1.3;
  void (*const store)(double *, double) = put;
  double rate;
  store(&rate, a[0]);
  out[0] = exp(rate);
}
)");
}

TEST(Shared, UntracedConstantConstructs) {
  expectAsMarked("shared=arrays", R"(
struct Filler {
  __device__ Filler(double *into, double value) { *into = value; }
};
__global__ void constructs(double *out) {
  double b[2]; // refused: 'b' may bring a constant to approximate math
  b[0] = 1.3;
  double rate;
  const Filler filler(&rate, b[0]);
  out[0] = exp(rate);
}
)");
}

TEST(Shared, UntracedConstantPlaces) {
  expectAsMarked("shared=arrays", R"(
#include <new>
__global__ void places(double *out) {
  double c[2]; // refused: 'c' may bring a constant to approximate math
  c[0] = 1.3;
  double rate;
  new (&rate) double(c[0]);
  out[0] = exp(rate);
}
)");
}

TEST(Shared, UntracedConstantCopiesPointer) {
  expectAsMarked("shared=arrays", R"(
struct View {
  double *cells;
};
__global__ void copies_pointer(double *out) {
  double d[2]; // refused: 'd' may bring a constant to approximate math
  d[0] = 1.3;
  double rate;
  View view;
  view.cells = &rate;
  view.cells[0] = d[0];
  out[0] = exp(rate);
}
)");
}

TEST(Shared, UntracedConstantPointsToSetter) {
  expectAsMarked("shared=arrays", R"(
__device__ double current;
__device__ void publish(double value) { current = value; }
__global__ void points_to_setter(double *out) {
  double e[2]; // refused: 'e' may bring a constant to approximate math
  e[0] = 1.3;
  void (*const store)(double) = publish;
  store(e[0]);
  out[0] = exp(current);
}
)");
}

TEST(Shared, UntracedConstantAddsElsewhere) {
  expectAsMarked("shared=arrays", R"(
// The sum goes to `out`, although its helper names `width`.
__device__ double width;
__device__ double *bin(double *out, double x) { return out + (x > width); }
__global__ void adds_elsewhere(double *out, const double *in) {
  double f[2]; // refused: 'f' may bring a constant to approximate math
  width = 1.3;
  f[0] = width;
  *bin(out, in[0]) += in[1];
  out[2] = log(f[0]);
}
)");
}

TEST(Shared, UntracedConstantCallsTwoMethods) {
  expectAsMarked("shared=arrays", R"(
struct Term {
  double x;
  __device__ double rate() const { return exp(x); }
  __device__ double decay() const { return log(x); }
};
__global__ void calls_two_methods(double *out, const Term *in, Term *other) {
  double g[2]; // refused: 'g' may bring a constant to approximate math
  g[0] = 1.3;
  Term term;
  term.x = g[0];
  double cosine;
  sincos(in->x, &other->x, &cosine);
  out[0] = other->rate() + term.decay() + cosine;
}
)");
}

TEST(Shared, FollowsALongChainOfUniformValues) {
  // Each value is made of the two before it, so there are too many ways back to
  // the first to try each.
  std::string Body = "const float t0 = in[0], t1 = in[1];\n", Sum = "t0 + t1";
  for (int N = 2; N < 90; ++N) {
    Body += llvm::formatv("const float t{0} = t{1} * t{2} + in[{0}];\n", N,
                          N - 1, N - 2);
    Sum += " + t" + std::to_string(N);
  }
  EXPECT_EQ(
      rewrite("shared=uniform", kernel(Body + "out[i] = " + Sum + ";")).Summary,
      "88 variables in shared memory");
}

} // namespace
} // namespace regtrim
