// The cases of `restrict` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Restrict, LeavesOneArrayPassedTwice) {
  expectAsMarked("restrict", R"(
__global__ void k(const float* in, float* out) { out[0] = in[1]; } // refused: 'in' may get the same array as 'out' from the launch at k.cu:
void shift(const float* from, float* to) { k<<<1, 1>>>(from, to); }
void launch(float* x) {
  float* next = &x[1];
  shift(x, next);
}
)");
}

TEST(Restrict, LeavesAReaderBesideOneThatOverlaps) {
  expectAsMarked("restrict", R"(
__global__ void k(const float* in, const float* other, float* out) { // refused: 'other' could be confused with 'in', which may read what the kernel writes
  out[0] = threadIdx.x ? in[0] : other[1];
}
void mix(float* both, const float* apart) { k<<<1, 2>>>(both, apart, both); }
)");
}

TEST(Restrict, LeavesPointersThatAreComparedOrAssigned) {
  expectAsMarked("restrict", R"(
__global__ void k(float* a, float* b, float* c) {
  if (a == b) return; // refused: 'b' is compared with another pointer
  c = a; // refused: 'c' is given another address
  c[0] = b[0];
}
)");
}

TEST(Restrict, LeavesAKernelThatAnotherBuildLaunches) {
  expectAsMarked("restrict", R"(
__global__ void k(const float* in, float* out) { out[0] = in[1]; } // refused: an inactive #if branch may launch it
#ifdef IN_PLACE
void again(float* x) { k<<<1, 1>>>(x, x); }
#endif
)");
}

TEST(Restrict, FollowsAGenericLambda) {
  expectAsMarked("restrict", R"(
__global__ void plain(const float* in, float* out) { out[0] = in[1]; } // refused: 'in' may get the same array as 'out'
template <class T>
__global__ void deduced(const T* in, T* out) { out[0] = in[1]; } // refused: 'in' may get the same array as 'out'
void launch(float* data) {
  const auto first = [](auto* from, auto* to) { plain<<<1, 1>>>(from, to); };
  const auto second = [](auto* from, auto* to) { deduced<<<1, 1>>>(from, to); };
  first(data, data);
  second(data, data);
}
)");
}

} // namespace
} // namespace regtrim
