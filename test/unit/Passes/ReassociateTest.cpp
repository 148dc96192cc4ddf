// The cases of `reassociate` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Reassociate, LeavesSumsWithEffectsOrComments) {
  expectAsMarked("reassociate=fine", R"(
#define SIX(u) (u[0] + u[1] + u[2] + u[3] + u[4] + u[5])
__global__ void refused(double* u, volatile double* v, int i) {
  u[0] = SIX(u) + SIX(u) + u[i++]; // refused: this sum stays whole: the statement has a side effect
  u[1] = SIX(u) + SIX(u) + v[0]; // refused: this sum stays whole: the statement has a side effect
  u[2] = SIX(u) + /* again */ SIX(u) + u[9]; // refused: this sum stays whole: a comment in it would be lost
}
)");
}

TEST(Reassociate, LeavesGeneric) {
  expectAsMarked("reassociate=fine", R"(
#define SIX(u) (u[0] + u[1] + u[2] + u[3] + u[4] + u[5])
template <class T> __global__ void generic(T* u) {
  u[0] = SIX(u) + SIX(u) + u[9]; // refused: this sum stays whole: another build or instantiation
}
template __global__ void generic<double>(double*);
)");
}

} // namespace
} // namespace regtrim
