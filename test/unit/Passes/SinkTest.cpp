// The cases of `sink` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Sink, MovesDefinitionsToTheirUse) {
  expectRewrite("sink", R"(
__global__ void moved(const float* in, float* out, float x, int n) {
  // A comment holds its statement in place.
  const int i = threadIdx.x + n;
  const float square = x * x; // Goes along.
  const float loaded = in[i];
  const float cube = square *
                     x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += sqrtf(in[k]);
  out[0] = sum;
  __syncthreads();

  // The last step.
  out[i] = loaded + cube;
}
)",
                R"(
__global__ void moved(const float* in, float* out, float x, int n) {
  // A comment holds its statement in place.
  const int i = threadIdx.x + n;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += sqrtf(in[k]);
  const float loaded = in[i];
  out[0] = sum;
  __syncthreads();

  const float square = x * x; // Goes along.
  const float cube = square *
                     x;

  // The last step.
  out[i] = loaded + cube;
}
)");
}

TEST(Sink, MovesAParagraphWithItsHeading) {
  expectRewrite("sink", R"(
__global__ void k(float* out, float x, float y) {
  // Metric.
  const float a = x * y;
  const float b = x + y;

  // Medium.
  const float c = x - y;
  const float d = x / y;

  out[0] = x * x;

  out[1] = a * b * c;
  out[2] = d;
}
)",
                R"(
__global__ void k(float* out, float x, float y) {
  // Medium.
  const float c = x - y;

  out[0] = x * x;

  // Metric.
  const float a = x * y;
  const float b = x + y;

  out[1] = a * b * c;
  const float d = x / y;
  out[2] = d;
}
)");
}

TEST(Sink, KeepsTheLayoutOfAMovedParagraph) {
  expectRewrite("sink", R"(
__global__ void k(float* out, float x, float y) {
  // Metric.
  const float a = x * y;
  const float b = x + y;

  const float c = x - y;
  out[0] = x * x;

      out[1] = a * b * c;
}
)",
                R"(
__global__ void k(float* out, float x, float y) {
  out[0] = x * x;

  // Metric.
  const float a = x * y;
  const float b = x + y;

  const float c = x - y;

      out[1] = a * b * c;
}
)");
}

TEST(Sink, LeavesACommentForAToolInPlace) {
  EXPECT_THAT(
      rewrite("sink", R"(
__global__ void k(float* out, float x, float y) {
  // clang-format on
  const float a = x * y;
  const float b = x + y;

  out[0] = x * x;
  out[1] = a * b;
}
)"),
      Writes("on const float a = x * y; out[0] = x * x; const float b"));
}

TEST(Sink, MovesCommented) {
  expectRewrite("sink", R"(
__global__ void commented(float* out, float x) {
  const float next = x + 1; // Moved.
  out[0] = x;
  /* Kept. */ out[1] = next;
}
)",
                R"(
__global__ void commented(float* out, float x) {
  out[0] = x;
  /* Kept. */
  const float next = x + 1; // Moved.
  out[1] = next;
}
)");
}

TEST(Sink, MovesBeforeDirective) {
  expectRewrite("sink", R"(
__global__ void before_directive(float* out, float x) {
  const float half = x / 2;
  out[2] = x;
#define LAST 3
  out[LAST] = half;
}
)",
                R"(
__global__ void before_directive(float* out, float x) {
  out[2] = x;
  const float half = x / 2;
#define LAST 3
  out[LAST] = half;
}
)");
}

TEST(Sink, MovesSections) {
  expectRewrite("sink", R"(
__global__ void sections(float* out, float x) {
  const float decay = x * 3;
  out[0] = x;

  // The gate.
  const float open = x + 1;
  const float rate = open * decay;
  out[1] = rate;
}
)",
                R"(
__global__ void sections(float* out, float x) {
  out[0] = x;

  const float decay = x * 3;

  // The gate.
  const float open = x + 1;
  const float rate = open * decay;
  out[1] = rate;
}
)");
}

TEST(Sink, MovesPastStores) {
  expectRewrite("sink=loads", R"(
__global__ void past_stores(const float* __restrict__ in, const float* other, float* out, float x) {
  const float* row = in + 8;
  const float fixed = row[threadIdx.x];
  const float late = in[2];
  const float scaled = x * 2;
  const float aliased = other[threadIdx.x];
  out[0] = x;
  out[1] = fixed + aliased + scaled;
  __syncthreads();
  out[2] = late;
}
)",
                R"(
__global__ void past_stores(const float* __restrict__ in, const float* other, float* out, float x) {
  const float* row = in + 8;
  const float scaled = x * 2;
  const float aliased = other[threadIdx.x];
  out[0] = x;
  const float fixed = row[threadIdx.x];
  out[1] = fixed + aliased + scaled;
  const float late = in[2];
  __syncthreads();
  out[2] = late;
}
)");
}

TEST(Sink, LeavesNotDeclaredConstant) {
  expectAsMarked("sink=loads", R"(
#ifdef IN_PLACE
#define RESTRICT
#else
#define RESTRICT __restrict__
#endif
__global__ void not_declared_constant(const float* RESTRICT in, float* __restrict__ out, const float* __restrict__ table, int* at) {
  const float by_macro = in[0];
  const float writable = out[0];
  const float indexed = table[at[0]];
  out[0] = 1;
  out[1] = by_macro + writable + indexed;
}
)");
}

TEST(Sink, MovesElements) {
  expectRewrite("sink=loads", R"(
__global__ void elements(const float* __restrict__ in, float* out) {
  float pair[2];
  pair[0] = in[0];
  pair[1] = in[1];
  out[0] = 1;
  out[1] = pair[0] * pair[1];
}
)",
                R"(
__global__ void elements(const float* __restrict__ in, float* out) {
  float pair[2];
  out[0] = 1;
  pair[0] = in[0];
  pair[1] = in[1];
  out[1] = pair[0] * pair[1];
}
)");
}

TEST(Sink, MovesMemberNamesake) {
  expectRewrite("sink=loads", R"(
// A second run must not take the member for the variable that is now below it.
__global__ void member_namesake(const float* __restrict__ in, float* out) {
  const float first = in[0];
  const float x = in[1];
  const float own = in[threadIdx.x];
  out[0] = 1;
  out[1] = first + own;
  out[2] = x;
}
)",
                R"(
// A second run must not take the member for the variable that is now below it.
__global__ void member_namesake(const float* __restrict__ in, float* out) {
  out[0] = 1;
  const float first = in[0];
  const float own = in[threadIdx.x];
  out[1] = first + own;
  const float x = in[1];
  out[2] = x;
}
)");
}

TEST(Sink, MovesReused) {
  expectRewrite("sink=assignments", R"(
__global__ void reused(int* out, int n) {
  int t, u;
  t = n * 2;
  u = t + 1;
  t = n * 3;
  out[0] = 1;
  out[1] = t;
  out[2] = u;
}
)",
                R"(
__global__ void reused(int* out, int n) {
  int t, u;
  out[0] = 1;
  t = n * 2;
  u = t + 1;
  t = n * 3;
  out[1] = t;
  out[2] = u;
}
)");
}

TEST(Sink, LeavesReadAfterTheLoop) {
  expectAsMarked("sink=assignments", R"(
__global__ void read_after_the_loop(int* out, int n) {
  int last = 0;
  for (int k = 0; k < n; ++k) {
    last = k * n;
    if (out[k]) break;
    out[k] = last;
  }
  out[n] = last;
}
)");
}

TEST(Sink, LeavesStored) {
  expectAsMarked("sink", R"(
__global__ void stored(const int* in, int* out) {
  int loaded = in[0];
  out[0] = 1; // refused: 'loaded' cannot move past a store
  int again = in[1];
  __syncthreads(); // refused: 'again' cannot move past a store
  out[1] = loaded + again;
}
)");
}

TEST(Sink, LeavesThroughPointer) {
  expectAsMarked("sink", R"(
__global__ void through_pointer(int* out, int n) {
  int cell = n, *alias = &cell;
  int loaded = *alias;
  cell = 3; // refused: 'loaded' cannot move past a store
  out[0] = loaded;
}
)");
}

TEST(Sink, LeavesChanged) {
  expectAsMarked("sink", R"(
__device__ void bump(int& value) { ++value; }
__global__ void changed(int* out, int n, int m) {
  int twice = 2 * n;
  ++n; // refused: 'twice' cannot move past a change to one of its operands
  int thrice = 3 * m; // refused: 'thrice' stays, as other code may change 'm'
  bump(m);
  int vote = __any_sync(~0u, n); // refused: 'vote' stays, as computing it may
  if (m) return;
  out[0] = twice + thrice + vote;
}
)");
}

TEST(Sink, LeavesShadowed) {
  expectAsMarked("sink", R"(
__global__ void shadowed(int* out, int n) {
  {
    int outer = n + 1; // refused: 'outer' stays, as 'n' is declared again
    int n = 4;
    out[0] = n;
    out[1] = outer;
  }
}
)");
}

TEST(Sink, LeavesNothingGained) {
  expectAsMarked("sink", R"(
__global__ void nothing_gained(int* out, int n) {
  int next = n + 1;
  int scratch[2], zero = 0;
  scratch[next % 2] = zero;
  out[0] = scratch[0];
}
)");
}

TEST(Sink, LeavesOtherBuild) {
  expectAsMarked("sink", R"(
__global__ void other_build(int* out, int n) {
  int loaded = out[n];
#ifdef RESET // refused: 'loaded' cannot move past code that differs
  __threadfence();
#endif
  out[0] = loaded;
}
)");
}

TEST(Sink, LeavesPolled) {
  expectAsMarked("sink", R"(
#ifdef POLLED
typedef volatile int flag_t;
#else
typedef int flag_t;
#endif
__global__ void polled(flag_t* flags, int* out) {
  int first = flags[0]; // refused: 'first' stays, as its load may be volatile
  int sum = 0;
  for (int k = 1; k < 9; ++k) sum += flags[k];
  out[0] = first + sum;
}
)");
}

TEST(Sink, LeavesLibrary) {
  expectAsMarked("sink", R"(
#include <library.h>
__global__ void library(int* out, int n) {
  int ticket = take_tickets(n); // refused: 'ticket' stays, as computing it may
  out[0] = take_tickets(1);
  out[1] = ticket;
}
)",
                 {.SystemHeader = R"(
#pragma GCC system_header

__device__ int tickets_taken;
inline __device__ int take_tickets(int count) { return tickets_taken += count; }
)"});
}

TEST(Sink, LeavesLoadDistance) {
  expectAsMarked("sink=assignments", R"(
// The pointer is `out`; `in` only gives a distance.
__global__ void distance(const int* __restrict__ in, int* out, int n) {
  const int* end = in + n;
  const int old = *(end - in + out);
  out[n] = 1; // refused: 'old' cannot move past a store
  out[0] = old;
}
)");
}

TEST(Sink, LeavesLoadCastAway) {
  expectAsMarked("sink=assignments", R"(
// Compilers honour a store through a pointer that is made from `in`.
__global__ void cast_away(const int* __restrict__ in, int* out) {
  const int old = in[0];
  const_cast<int*>(in)[0] = 1; // refused: 'old' cannot move past a store
  out[0] = old;
}
)");
}

TEST(Sink, LeavesLoadCastInHelper) {
  expectAsMarked("sink=assignments", R"(
__device__ int* writable(const int* p) { return (int*)p; }
__global__ void cast_in_helper(const int* __restrict__ in, int* out) {
  int* same = writable(in);
  const int old = in[0];
  same[0] = 1; // refused: 'old' cannot move past a store
  out[0] = old;
}
)");
}

std::string afterTunableNames(const std::string &Code) {
  return R"(
#ifdef TUNABLE
__device__ int limit;
#define STORAGE __shared__
#define BY_REFERENCE &
typedef volatile int flag_t;
#else
enum { limit = 4 };
#define STORAGE
#define BY_REFERENCE
typedef int flag_t;
#endif)" +
         Code;
}

TEST(Sink, LeavesLoadVariableElsewhere) {
  expectAsMarked("sink=assignments", afterTunableNames(R"(
__global__ void variable_elsewhere(int* out, int n) {
  const int old = n + limit;
  out[0] = 1; // refused: 'old' cannot move past a store
  out[1] = old;
}
)"));
}

TEST(Sink, LeavesLoadSharedElsewhere) {
  expectAsMarked("sink=assignments", afterTunableNames(R"(
__global__ void shared_elsewhere(int* out, int n) {
  STORAGE int cell; // refused: 'cell' stays, as 'cell' may be in memory, or of a class, in another build
  cell = n * 2;
  __syncthreads();
  out[0] = cell;
}
)"));
}

TEST(Sink, IgnoresTheParameterOfAnInactiveTemplate) {
  const auto Around = [](const std::string &Statements) {
    return R"(
#ifdef __HIPCC__
template <class T> __device__ T rotate(T value) { return value; }
template <class T, int N> struct Lanes { T each[N]; };
#endif
template <class T> __global__ void beside_template(T* out, T x) {
)" + Statements +
           R"(  out[1] = twice;
}
template __global__ void beside_template(float*, float);
)";
  };
  expectRewrite("sink", Around("  const T twice = x * 2;\n  out[0] = 1;\n"),
                Around("  out[0] = 1;\n  const T twice = x * 2;\n"));
}

TEST(Sink, LeavesTypeThatIsAParameterElsewhere) {
  expectAsMarked("sink", R"(
#ifdef GENERIC
template <class T> struct Scaler {
#else
typedef float T;
struct Scaler {
#endif
  __device__ static void run(T* out, T x) {
    const T twice = x * 2; // refused: 'twice' stays, as 'twice' may be in memory, or of a class
    out[0] = 1;
    out[1] = twice;
  }
};
__global__ void parameter_elsewhere(float* out, float x) { Scaler::run(out, x); }
)");
}

TEST(Sink, LeavesTypeThatAnInactiveHeadMakesAParameter) {
  expectAsMarked("sink", R"(
typedef float real;
#ifdef GENERIC
template <class real = Dual, class = decltype(real{})>
#endif
__global__ void head_elsewhere(real* out, real x) {
  const real twice = x * 2; // refused: 'twice' stays, as 'twice' may be in memory, or of a class
  out[0] = 1;
  out[1] = twice;
}
)");
}

TEST(Sink, LeavesLoadReferenceElsewhere) {
  expectAsMarked("sink=assignments", afterTunableNames(R"(
__device__ void update(int BY_REFERENCE value, int* out) {
  const int twice = value * 2; // refused: 'twice' stays, as 'value' may be in memory
  out[0] = 1;
  out[1] = twice;
}
__global__ void reference_elsewhere(int* out) { update(out[0], out); }
)"));
}

TEST(Sink, LeavesLoadPolledMember) {
  expectAsMarked("sink=assignments", afterTunableNames(R"(
struct Mailbox { flag_t first, second; };
__global__ void polled_member(Mailbox* box, int* out) {
  const int first = box->first; // refused: 'first' stays, as its load may be volatile
  int sum = 0;
  for (int k = 0; k < 9; ++k) sum += box->second;
  out[0] = first + sum;
}
)"));
}

TEST(Sink, LeavesLoadNumbered) {
  expectAsMarked("sink=assignments", R"(
__global__ void numbered(int* out, int n) {
  int first; // refused: 'first' stays, as its value depends on its place
  first = n + __COUNTER__;
  out[0] = __COUNTER__;
  out[1] = first;
}
)");
}

TEST(Sink, LeavesLoadCatches) {
  expectAsMarked("sink=assignments", R"(
__host__ __device__ void check(int);
__host__ __device__ int caught(int n) {
  int stage = 0;
#ifndef __CUDA_ARCH__
  try
#endif
  {
    stage = n + 1;
    check(n); // refused: 'stage' cannot move past a jump
    check(stage);
  }
#ifndef __CUDA_ARCH__
  catch (int) {}
#endif
  return stage;
}
__host__ __device__ void check(int) {}
__global__ void catches(int* out) { out[0] = caught(out[1]); }
)");
}

TEST(Sink, ConstructorLeaks) {
  expectAsMarked("sink", R"(
__device__ double *latest;
__device__ int enrol(double *value) {
  latest = value;
  return 0;
}
struct Tag {};
struct Derived : Tag {
  double v;
  __device__ explicit Derived(double **where) : v(0) { *where = &v; }
};
struct Enrolled {
  double v;
  int ticket;
  __device__ Enrolled();
};
__device__ Enrolled::Enrolled() : v(0), ticket(enrol(&v)) {}
struct Defaulted {
  double v = 0;
  int ticket = enrol(&v);
};
struct Generic {
  double v;
  template <typename T> __device__ explicit Generic(T start) : v(start) { latest = &v; }
};
struct Heir : Enrolled {};
struct Holder {
  Enrolled parts[2];
};
__global__ void leaks(double *out, double x) {
  Derived a(&latest);
  Enrolled b;
  Defaulted c{};
  Generic d(x);
  Heir e;
  Holder f;
  double fromA = a.v + x; // refused: 'fromA' stays, as other code may change 'a'
  double fromB = b.v + x; // refused: 'fromB' stays, as other code may change 'b'
  double fromC = c.v + x; // refused: 'fromC' stays, as other code may change 'c'
  double fromD = d.v + x; // refused: 'fromD' stays, as other code may change 'd'
  double fromE = e.v + x; // refused: 'fromE' stays, as other code may change 'e'
  double fromF = f.parts[1].v + x; // refused: 'fromF' stays, as other code may change 'f'
  *latest = 5;
  out[0] = x * x;
  out[1] = fromA + fromB + fromC + fromD + fromE + fromF;
}
)");
}

TEST(Sink, MovesKeepsToItself) {
  expectRewrite("sink", R"(
__device__ double *latest;
struct Tag {};
struct Closed : Tag {
  double v, parts[2];
  __device__ explicit Closed(const double *from) : v(from[0]) { parts[0] = parts[1] = v; }
};
__global__ void keeps_to_itself(double *out, double x) {
  Closed g(out);
  double fromG = g.v + x;
  *latest = 5;
  out[0] = x * x;
  out[2] = x * x * x;
  out[1] = fromG;
}
)",
                R"(
__device__ double *latest;
struct Tag {};
struct Closed : Tag {
  double v, parts[2];
  __device__ explicit Closed(const double *from) : v(from[0]) { parts[0] = parts[1] = v; }
};
__global__ void keeps_to_itself(double *out, double x) {
  Closed g(out);
  *latest = 5;
  out[0] = x * x;
  out[2] = x * x * x;
  double fromG = g.v + x;
  out[1] = fromG;
}
)");
}

} // namespace
} // namespace regtrim
