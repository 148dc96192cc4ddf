// The cases of `align` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Align, LeavesPointersThatMayBeOffset) {
  expectAsMarked("align", R"(
__global__ void k(
    float* shifted, // refused: 'shifted' may get the middle of an array
    float* stepped, // refused: 'stepped' may get the middle of an array
    float* tested, // refused: 'tested' is read as a number
    float* const fixed) { // refused: 'fixed' is const
  if (size_t(tested) % 16) return;
  for (int i = 0; i < 4; ++i) shifted[i] = stepped[i] + tested[i] + fixed[i];
}
void launch(float* x, float* y, float* z, int n) {
  float* second = x + n;
  ++z;
  k<<<1, 1>>>(second, z, y, y);
}
)");
}

TEST(Align, FollowsAGenericLambda) {
  expectAsMarked("align", R"(
__global__ void k(float* middle) { middle[0] = middle[1]; } // refused: 'middle' ...k.cu:
void launch(float* data) {
  const auto run = [](auto* at) { k<<<1, 1>>>(at); };
  run(data + 1);
}
)");
}

} // namespace
} // namespace regtrim
