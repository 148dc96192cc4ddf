// The cases of `shared-dynamic` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(SharedDynamic, LeavesSmall) {
  expectAsMarked("shared-dynamic", R"(
__global__ void small(int* p) { int a[8]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: its arrays would fit in static shared memory
void launch(int* p) {
  small<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesHuge) {
  expectAsMarked("shared-dynamic", R"(
__global__ void huge(int* p) { int a[256]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: 'a' needs 256 KB, and a block can have 227 in all
void launch(int* p) {
  huge<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesCrowded) {
  expectAsMarked("shared-dynamic", R"(
__global__ void crowded(int* p) { __shared__ int s[8192]; int a[200]; a[p[0]] = s[p[3]]++; p[1] = a[p[2]]; } // refused: 'a' needs 200 KB, and a block can have 227 in all
void launch(int* p) {
  crowded<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesDynamic) {
  expectAsMarked("shared-dynamic", R"(
__global__ void dynamic(int* p) { extern __shared__ int s[]; int a[64]; a[p[0]] = s[0]; p[1] = a[p[2]]; } // refused: it already uses dynamic shared memory
void launch(int* p) {
  dynamic<<<1, 256, 4>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesPadded) {
  expectAsMarked("shared-dynamic", R"(
__global__ void padded(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... already says how much shared memory
void launch(int* p) {
  padded<<<1, 256, 1024>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesUnsized) {
  expectAsMarked("shared-dynamic", R"(
__global__ void unsized(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: no slot for each thread: the block size of unsized is unknown
void launch(int* p, int argc) {
  unsized<<<1, argc>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesInMacro) {
  expectAsMarked("shared-dynamic", R"(
__global__ void in_macro(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... is in a macro
#define LAUNCH(kernel) kernel<<<1, 256>>>(p)
void launch(int* p) {
  LAUNCH(in_macro);
}
)");
}

TEST(SharedDynamic, LeavesShaped) {
  expectAsMarked("shared-dynamic", R"(
__global__ __launch_bounds__(256) void shaped(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... takes its configuration from a macro
#define SHAPE 1, 256
void launch(int* p) {
  shaped<<<SHAPE>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesInExpression) {
  expectAsMarked("shared-dynamic", R"(
__global__ void in_expression(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... is not a statement of its own
void launch(int* p, int argc) {
  ++argc, in_expression<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesGuarded) {
  expectAsMarked("shared-dynamic", R"(
__global__ void guarded(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... has a directive or a macro before it
void launch(int* p, int argc) {
#ifdef SOMETIMES
  if (argc > 2)
#endif
    guarded<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesExposed) {
  expectAsMarked("shared-dynamic", R"(
__global__ void exposed(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... has a directive or a macro before it
void launch_exposed(int* p) {
  if (p)
#ifndef QUIET
    ++p;
#endif
  exposed<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesInspected) {
  expectAsMarked("shared-dynamic", R"(
__global__ void inspected(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: host code relies on its attributes or its occupancy
void launch(int* p) {
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, inspected, 256, 0);
  inspected<<<blocks, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesOverloaded) {
  expectAsMarked("shared-dynamic", R"(
__global__ void overloaded(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... needs its arguments to tell which kernel
__global__ void overloaded(float*) {}
void launch(int* p) {
  overloaded<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesDeduced) {
  expectAsMarked("shared-dynamic", R"(
template <class T> __global__ void deduced(T* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: the launch at ... does not write out the template arguments
void launch(int* p) {
  deduced<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesChild) {
  expectAsMarked("shared-dynamic", R"(
__global__ __launch_bounds__(256) void child(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: not every launch is known
__global__ void parent(int* p) { child<<<1, 256>>>(p); }
void launch(int* p) {
  child<<<1, 256>>>(p);
}
)",
                 {.Relocatable = true});
}

TEST(SharedDynamic, LeavesEither) {
  expectAsMarked("shared-dynamic", R"(
__global__ __launch_bounds__(256) void either(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: not every launch is known: device code launches it
inline __host__ __device__ void from_either(int* p) { either<<<1, 256>>>(p); }
)",
                 {.Relocatable = true});
}

TEST(SharedDynamic, LeavesResized) {
  expectAsMarked("shared-dynamic", R"(
template <int N> __global__ void resized(int* p) { int a[2][N]; a[0][p[0]] = 1; p[1] = a[p[2]][1]; } // refused: 'a' may be larger in another build
#ifndef LENGTH
#define LENGTH 64
#endif
void launch(int* p) {
  const int length = LENGTH;
  resized<length><<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildHidden) {
  expectAsMarked("shared-dynamic", R"(
constexpr int threads = 256;
__global__ __launch_bounds__(threads) void hidden(int* p) { // refused: no slot for each thread: the constant that bounds hidden
  const int threads = 128;
  int a[64];
  a[p[0]] = threads;
  p[1] = a[p[2]];
}
void launch(int* p) {
  hidden<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildByEnum) {
  expectAsMarked("shared-dynamic", R"(
#ifndef LENGTH
#define LENGTH 64
#endif
enum { length = LENGTH };
__global__ void by_enum(int* p) {
  int a[length]; // refused: 'a' may be larger in another build
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
void launch(int* p) {
  by_enum<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildByCall) {
  expectAsMarked("shared-dynamic", R"(
#ifndef LENGTH
#define LENGTH 64
#endif
__host__ __device__ constexpr int get_length() { return LENGTH; }
__global__ void by_call(int* p) {
  int a[get_length()]; // refused: 'a' may be larger in another build
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
void launch(int* p) {
  by_call<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildByBranch) {
  expectAsMarked("shared-dynamic", R"(
constexpr int doubled = 64
#ifdef OTHER
                        * 2
#endif
    ;
__global__ void by_branch(int* p) {
  int a[doubled]; // refused: 'a' may be larger in another build
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
void launch(int* p) {
  by_branch<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildWrapped) {
  expectAsMarked("shared-dynamic", R"(
template <int N> __global__ void wrapped(int* p) {
  int a[N]; // refused: 'a' may be larger in another build
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
template <int N> void run(int* p) { wrapped<N><<<1, 256>>>(p); }
void launch(int* p) {
  run<64>(p);
#ifdef OTHER
  run<128>(p);
#endif
}
)");
}

TEST(SharedDynamic, OtherBuildTiled) {
  expectAsMarked("shared-dynamic", R"(
#ifndef LENGTH
#define LENGTH 64
#endif
__global__ void tiled(int* p) {
  int a[220]; // refused: 'a' needs 220 KB, ... another build may make 48 static
  __shared__ int tile[LENGTH];
  a[p[0]] = tile[p[3]]++;
  p[1] = a[p[2]];
}
void launch(int* p) {
  tiled<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildConfigured) {
  expectAsMarked("shared-dynamic", R"(
#ifdef OTHER
#define CONFIGURATION 256, 0, 0
#else
#define CONFIGURATION 256
#endif
__global__ __launch_bounds__(256) void configured(int* p) { // refused: the launch at ... takes its configuration from a macro
  int a[64];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
void launch(int* p) {
  configured<<<1, CONFIGURATION>>>(p);
}
)");
}

TEST(SharedDynamic, OtherBuildStep) {
  expectAsMarked("shared-dynamic", R"(
namespace fast {
__global__ void step(int* p) { // refused: fast::step is unknown: another build may choose it
  int a[64];
  a[p[0]] = 1;
  p[1] = a[p[2]];
}
}
namespace slow {
__global__ void step(int* p) { *p = 1; }
}
#ifdef OTHER
namespace chosen = fast;
#else
namespace chosen = slow;
#endif
void launch(int* p) {
  fast::step<<<1, 256>>>(p);
  chosen::step<<<1, 256>>>(p);
}
)");
}

TEST(SharedDynamic, LeavesAKernelThatAnotherUnitLaunches) {
  expectAsMarked(
      "shared-dynamic", R"(
__global__ void k(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: another file launches it
void f() { k<<<1, 256>>>(nullptr); }
)",
      {.OtherUnit =
           "__global__ void k(int*); int main() { k<<<1, 256>>>(nullptr); }"});
}

TEST(SharedDynamic, LeavesAKernelThatUnseenFilesMayLaunch) {
  expectAsMarked("shared-dynamic", R"(
__global__ void k(int* p) { int a[64]; a[p[0]] = 1; p[1] = a[p[2]]; } // refused: not every launch is known: other files may launch it
void f() { k<<<1, 256>>>(nullptr); }
)",
                 {.IsPartOfProgram = true, .BlockSize = 256});
}

} // namespace
} // namespace regtrim
