// The cases of `specialise` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Specialise, LeavesOtherBuilds) {
  expectAsMarked("specialise", R"(
#ifdef __CUDA_ARCH__
#define SIDE 1
#else
#define SIDE 2
#endif
#define TILE 8
#ifdef LARGE
#undef TILE
#define TILE 16
#endif
#ifdef DOUBLE
typedef double real;
#else
typedef float real;
#endif
struct Cell { real value; };
enum Field {
  density,
#ifdef HEAT
  heat,
#endif
  field_count
};
#define MOVED 3
__global__ void other_builds(
    int* out,
    int side, // refused: 'side' may get another value in another build
    int tile, // refused: 'tile' may get another value in another build
    int size, // refused: 'size' may get another value in another build
    int fields, // refused: 'fields' may get another value in another build
    int late, // refused: 'late' may get another value in another build
    int moved) { // refused: 'moved' may get another value in another build
  *out = side + tile + size + fields + late + moved;
}
#ifndef LATE
#define LATE 4
#endif
#undef MOVED
#define MOVED 5
void launch(int* out) {
  other_builds<<<1, 1>>>(out, SIDE, TILE, sizeof(Cell), field_count, LATE, MOVED);
}
)",
                 {.Macro = "LARGE"});
}

TEST(Specialise, LeavesBranched) {
  expectAsMarked("specialise", R"(
__global__ void branched(int* out, int n) { *out /= n; } // refused: 'n' may get another value in another build
void launch(int* out) {
  branched<<<1, 1>>>(out,
#ifdef SMALL
                     2
#else
                     3
#endif
  );
}
)");
}

TEST(Specialise, LeavesDefaulted) {
  expectAsMarked("specialise", R"(
#ifdef MORE
#define EXTRA , 3
#else
#define EXTRA
#endif
__global__ void defaulted(int* out, int n = 2) { *out /= n; } // refused: 'n' may get another value in another build
void launch(int* out) {
  defaulted<<<1, 1>>>(out EXTRA);
}
)");
}

TEST(Specialise, LeavesInstances) {
  expectAsMarked("specialise", R"(
template <int N>
__global__ void instances(int* out, int n) { *out = N / n; } // refused: 'n' is ... at ... but ... at
void launch(int* out) {
  instances<4><<<1, 1>>>(out, 4);
  instances<8><<<1, 1>>>(out, 8);
}
)");
}

TEST(Specialise, LeavesOverloaded) {
  expectAsMarked("specialise", R"(
#ifdef DOUBLE
typedef double real;
#else
typedef float real;
#endif
__global__ void overloaded(float* out, int n) { *out = n; } // refused: not every launch is known: another build may choose it
__global__ void overloaded(double* out, int n) { *out = n; }
void launch(int* out) {
  overloaded<<<1, 1>>>((double*)out, 8);
  overloaded<<<1, 1>>>((real*)out, 9);
}
)");
}

TEST(Specialise, LeavesUnnamed) {
  expectAsMarked("specialise", R"(
#ifdef MORE
#define SCALED * 2
#else
#define SCALED
#endif
struct Narrow { static constexpr int size = 3; };
struct Wide { static constexpr int size = 4; };
__global__ void unnamed(
    int* out,
    int halved, // refused: 'halved' may get another value
    int scaled, // refused: 'scaled' may get another value
    int member, // refused: 'member' may get another value
    int below, // refused: 'below' may get another value in another build, or once a constant is edited
    long long least) { // refused: 'least' gets a value that no literal can spell
  *out = halved + scaled + member + below + least;
}
#define BELOW 6
template <class Policy>
void launch_unnamed(int* out) {
  const int halved = 4
#ifdef SMALL
                     / 2
#endif
      ;
  unnamed<<<1, 1>>>(out, halved, 4 SCALED, Policy::size, BELOW * 2, -0x7fffffffffffffff - 1);
}
void launch(int* out) {
  launch_unnamed<Narrow>(out);
#ifdef MORE
  launch_unnamed<Wide>(out);
#endif
}
)");
}

TEST(Specialise, LeavesVariable) {
  expectAsMarked("specialise", R"(
#ifdef DOUBLE
typedef double real;
#else
typedef float real;
#endif
// These get no constant, or none that survives its conversion.
__global__ void variable(int* out, int changed, int pointed, unsigned char wrapped, float real) {
  *out = changed + pointed + wrapped + real;
}
void launch(int* out, int argc) {
  int changed = 1, pointed = 2, wide = 300;
  if (argc > 1) ++changed;
  int* pointer = &pointed;
  *pointer = argc;
  variable<<<1, 1>>>(out, changed, pointed, wide, 2);
}
)");
}

TEST(Specialise, LeavesPointedAt) {
  expectAsMarked("specialise", R"(
__global__ void pointed_at(int* out, int n) { *out /= n; } // refused: not every launch is known: its address is taken
void launch(int* out) {
  pointed_at<<<1, 1>>>(out, 2);
  auto* kernel = pointed_at;
  kernel<<<1, 1>>>(out, 3);
}
)");
}

TEST(Specialise, LeavesInactive) {
  expectAsMarked("specialise", R"(
__global__ void inactive(int* out, int n) { *out /= n; } // refused: not every launch is known: code that this build leaves out names it
void launch(int* out) {
  inactive<<<1, 1>>>(out, 2);
#ifdef TWICE
  inactive<<<1, 1>>>(out, 3);
#endif
}
)");
}

TEST(Specialise, LeavesDormant) {
  expectAsMarked("specialise", R"(
__global__ void dormant(int* out, int n) { *out /= n; } // refused: not every launch is known: code that this build leaves out launches it
template <int N>
void never_instantiated(int* out) { dormant<<<1, 1>>>(out, N); }
void launch(int* out) {
  dormant<<<1, 1>>>(out, 2);
}
)");
}

TEST(Specialise, LeavesElsewhere) {
  expectAsMarked("specialise", R"(
template <class T> __global__ void elsewhere(T* out, int n) { *out /= n; } // refused: not every launch is known: another file may instantiate it
extern template __global__ void elsewhere<long>(long*, int);
void launch(int* out) {
  elsewhere<int><<<1, 1>>>(out, 2);
  elsewhere<long><<<1, 1>>>(nullptr, 3);
}
)");
}

TEST(Specialise, LeavesPower) {
  expectAsMarked("specialise", R"(
__global__ void power(float* out, int n) { *out = powf(*out, float(n)); } // refused: 'n' may bring a constant to approximate math
void launch() {
  power<<<1, 1>>>(nullptr, 2);
}
)");
}

TEST(Specialise, LeavesSeries) {
  expectAsMarked("specialise", R"(
__global__ void series(float* out, int n) { // refused: a known loop bound or branch may bring a constant
  for (int i = 0; i < n; ++i) out[i] = __sinf(float(i));
}
void launch() {
  series<<<1, 1>>>(nullptr, 2);
}
)");
}

TEST(Specialise, LeavesAKernelThatUnseenFilesMayLaunch) {
  expectAsMarked("specialise", R"(
__global__ void k(int* p, int n) { *p /= n; } // refused: not every launch is known: other files may launch it
void f(int* p) { k<<<1, 1>>>(p, 8); }
)",
                 {.IsPartOfProgram = true});
}

TEST(Specialise, LeavesAValueThatAnotherUnitChanges) {
  expectAsMarked("specialise", R"(
__global__ void k(int* p, int n) { *p /= n; } // refused: 'n' is 8 at ...k.cu:3 but 9 at ...other.cu:1
void f(int* p) { k<<<1, 1>>>(p, 8); }
)",
                 {.OtherUnit = "__global__ void k(int*, int); int main() { "
                               "k<<<1, 1>>>(nullptr, 9); }"});
}

} // namespace
} // namespace regtrim
