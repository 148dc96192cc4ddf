// The cases of `scope` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Scope, LeavesCarriedOnOnePath) {
  expectAsMarked("scope", R"(
__global__ void carried_on_one_path(const float *a, float *o, int n) {
  float w = a[0]; // refused: 'w' carries its first value to its last use
  o[0] = w;
  if (n)
    w = a[1];
  o[1] = w;
}
)");
}

TEST(Scope, LeavesCarriedRoundALoop) {
  expectAsMarked("scope", R"(
__global__ void carried_round_a_loop(const float *a, float *o, int n) {
  float last = 0; // refused: 'last' carries its first value
  for (int i = 0; i < n; ++i) {
    o[i] = last;
    last = a[i];
  }
}
)");
}

TEST(Scope, LeavesWriteSkippedByBreak) {
  expectAsMarked("scope", R"(
__global__ void write_skipped_by_break(const float *a, float *o, int n) {
  float w = a[0]; // refused: 'w' carries its first value
  do {
    if (n)
      break;
    w = a[1];
  } while (false);
  o[0] = w;
}
)");
}

TEST(Scope, LeavesWriteSkippedByCase) {
  expectAsMarked("scope", R"(
__global__ void write_skipped_by_case(const float *a, float *o, int n) {
  float w = a[0]; // refused: 'w' carries its first value
  switch (n) {
  case 0:
    w = a[1];
    [[fallthrough]];
  case 1:
    o[0] = w;
  }
}
)");
}

TEST(Scope, LeavesAddressTaken) {
  expectAsMarked("scope", R"(
__global__ void address_taken(const float *a, float *o) {
  float w;
  const float *p = &w; // refused: 'w' is used by reference, by address or by type
  w = a[0];
  o[0] = w;
  w = a[1];
  o[1] = *p;
}
)");
}

TEST(Scope, LeavesCaptured) {
  expectAsMarked("scope", R"(
__global__ void captured(const float *a, float *o) {
  float w;
  auto store = [&](int i) { o[i] = w; }; // refused: 'w' is used by reference
  w = a[0];
  store(0);
  w = a[1];
  store(1);
}
)");
}

TEST(Scope, LeavesIsVolatile) {
  expectAsMarked("scope", R"(
__global__ void is_volatile(const float *a, float *o) {
  volatile float w; // refused: 'w' is not a plain local value
  w = a[0];
  o[0] = w;
  w = a[1];
  o[1] = w;
}
)");
}

TEST(Scope, LeavesReadWhenDebugging) {
  expectAsMarked("scope", R"(
#include <cstdio>
__global__ void read_when_debugging(const float *a, float *o) {
  float w; // refused: 'w' may be used differently in another build
  w = a[0];
  o[0] = w;
#ifdef DEBUG
  printf("%f\n", w);
#endif
  w = a[1];
  o[1] = w;
}
)");
}

TEST(Scope, LeavesReadByDebugMacro) {
  expectAsMarked("scope", R"(
#include <cstdio>
#ifdef DEBUG
#define TRACE() printf("%f\n", traced)
#else
#define TRACE()
#endif
__global__ void read_by_debug_macro(const float *a, float *o) {
  float traced; // refused: 'traced' may be used differently
  traced = a[0];
  o[0] = traced;
  TRACE();
  traced = a[1];
  o[1] = traced;
}
)");
}

TEST(Scope, LeavesReadByAssert) {
  expectAsMarked("scope", R"(
#include <cassert>
// With NDEBUG, a variable for the first value would never be read.
__global__ void read_by_assert(const float *a, float *o) {
  float w; // refused: 'w' may be used differently
  w = a[0];
  assert(w > 0);
  w = a[1];
  o[1] = w;
}
)");
}

TEST(Scope, LeavesDiscarded) {
  expectAsMarked("scope", R"(
template <bool Reload> __global__ void discarded(const float *a, float *o) {
  float w; // refused: 'w' may be used differently
  w = a[0];
  o[0] = w;
  if constexpr (Reload)
    w = a[1];
  o[1] = w;
}
template __global__ void discarded<true>(const float *, float *);
)");
}

TEST(Scope, LeavesDeduced) {
  expectAsMarked("scope", R"(
__global__ void deduced(const float *a, float *o) {
  auto w = a[0]; // refused: 'w' has a deduced type
  o[0] = w;
  w = 1.0 / 3;
  o[1] = w;
}
)");
}

TEST(Scope, LeavesShadowed) {
  expectAsMarked("scope", R"(
__global__ void shadowed(const float *a, float *o, int n) {
  float w; // refused: 'w' shares its name with another declaration
  w = a[0];
  o[0] = w;
  for (int w = 0; w < n; ++w)
    o[w] += 1;
  w = a[1];
  o[1] = w;
}
)");
}

TEST(Scope, LeavesTypeRedefined) {
  expectAsMarked("scope", R"(
typedef float real;
__global__ void type_redefined(const float *a, float *o, int n) {
  real w; // refused: 'w' has a type whose name changes meaning
  if (n) {
    typedef int real;
    w = a[0];
    o[0] = w + real(a[1]);
  }
}
)");
}

TEST(Scope, LeavesJumpsBack) {
  expectAsMarked("scope", R"(
__global__ void jumps_back(const float *a, float *o, int n) {
  float w;
  w = a[0];
again: // refused: a goto or a nested case label could skip
  o[n] = w;
  w = a[n];
  o[0] = w;
  if (--n)
    goto again;
}
)");
}

} // namespace
} // namespace regtrim
