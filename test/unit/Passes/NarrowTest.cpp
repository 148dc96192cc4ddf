// The cases of `narrow` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Narrow, LeavesWhatIsNoPlainIndex) {
  expectAsMarked("narrow", R"(
__device__ int bits(unsigned) { return 32; }
__device__ int bits(size_t) { return 64; }
__global__ void refused(int* v, size_t* wide, size_t n, unsigned u, long far) {
  size_t passed = u, sized = n;
  v[0] = bits(passed); // refused: 'passed' is used in more than index arithmetic
  v[sized] = 0;
  size_t measured = u;
  v[1] = sizeof(measured); // refused: 'measured' has its size taken
  size_t loaded = wide[0]; // refused: 'loaded' is set to something other
  size_t next = loaded + 1; // refused: 'next' is set to something other
  v[next] = 1;
  size_t stored = u;
  wide[1] = stored * stored; // refused: 'stored' flows into a value that keeps 64
  size_t edge = threadIdx.x;
  if (edge - 1 < n) v[edge] = 2; // refused: 'edge' may wrap around
  long offset = -2;
  if (offset < u) v[2] = 3; // refused: 'offset' would be converted to unsigned
  size_t near = u;
  if (near - far < 4) v[4] = 5; // refused: 'near' would be converted to signed
  size_t braced{0}; // refused: 'braced' is initialised with braces
  v[braced] = 6;
  long left = -1, right = 1;
  v[(u ? left : right) + u] = 7; // refused: 'left' is used in more than index
  size_t back = u;
  v[back * -v[0]] = 8; // refused: 'back' may wrap around
  size_t found = u;
  if (found != ~0ull) v[3] = 4; // refused: 'found' meets a constant that does not fit
}
)");
}

} // namespace
} // namespace regtrim
