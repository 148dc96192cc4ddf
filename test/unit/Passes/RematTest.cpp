// The cases of `remat` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Remat, LeavesIndicesThatMayDiffer) {
  expectAsMarked("remat=by-16", R"(
#ifdef WIDE
typedef long long index_t;
#define WORD long long
#else
typedef int index_t;
#define WORD int
#endif
typedef const int fixed_t;
__global__ void refused(float* u, fixed_t n) { // refused: 'n' cannot lose its const
  const index_t i = threadIdx.x; // refused: 'i' may have another width in another build
  int step = 3; // refused: 'step' may be a constant
  unsigned WORD j = blockIdx.x; // refused: 'j' may have another width in another build
  u[i] = u[i + 1] * u[i + step] + u[i + n] * u[j + 4] + u[i + 5];
  u[i + 32] = u[i + 1] * u[i + step] + u[i + n] * u[j + 4] + u[i + 6];
}
)");
}

TEST(Remat, LeavesUnrolled) {
  expectAsMarked("remat=by-16", R"(
__global__ void unrolled(float* u, int n) {
  const int i = threadIdx.x;
  if (i < n)
#pragma unroll 4
    for (int k = 0; k < n; ++k) {
      u[i + k] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
      u[i - k] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
    }
}
)");
}

TEST(Remat, LeavesConditional) {
  expectAsMarked("remat=by-16", R"(
__global__ void conditional(float* u) {
#ifndef WIDE
  int i = threadIdx.x;
  u[i] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 5];
#endif
  u[0] = 0;
#ifndef WIDE
  u[i + 32] = u[i + 1] * u[i + 2] + u[i + 3] * u[i + 4] + u[i + 6];
#endif
}
)");
}

} // namespace
} // namespace regtrim
