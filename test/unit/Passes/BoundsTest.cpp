// The cases of `bounds` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

TEST(Bounds, BlockSizeOfShaped) {
  EXPECT_THAT(rewrite("bounds=block", R"(
__global__ void shaped(float* p) { *p = 1; }
void launch(float* p) {
  int rows = 6;
  dim3 shape(16, rows, 2);
  shaped<<<1, shape>>>(p);
}
)"),
              Writes("IF_SM90(__launch_bounds__(192))"));
}

TEST(Bounds, BlockSizeOfTwice) {
  EXPECT_THAT(rewrite("bounds=block", R"(
__global__ void twice(float* p) { *p = 1; }
void launch(float* p) {
  twice<<<1, 64>>>(p);
  twice<<<1, 512>>>(p);
}
)"),
              Writes("IF_SM90(__launch_bounds__(512))"));
}

TEST(Bounds, BlockSizeOfInspected) {
  EXPECT_THAT(rewrite("bounds=block", R"(
__global__ void inspected(float* p) { *p = 1; }
void launch(float* p) {
  cudaFuncSetCacheConfig(inspected, cudaFuncCachePreferL1);
  inspected<<<1, 96>>>(p);
}
)"),
              Writes("IF_SM90(__launch_bounds__(96))"));
}

TEST(Bounds, BlockSizeOfReshaped) {
  expectAsMarked("bounds=block", R"(
__global__ void reshaped(float* p) { *p = 1; } // refused: has no size that is constant in every build
void launch(float* p, int count) {
  dim3 changed(16, 4);
  if (count > 1) changed.y = 32;
  reshaped<<<1, changed>>>(p);
}
)");
}

TEST(Bounds, BlockSizeOfConfigured) {
  expectAsMarked("bounds=block", R"(
#ifndef BLOCK
#define BLOCK 128
#endif
__global__ void configured(float* p) { *p = 1; } // refused: has no size that is constant in every build
void launch(float* p) {
  configured<<<1, BLOCK>>>(p);
}
)");
}

TEST(Bounds, BlockSizeOfPointedTo) {
  expectAsMarked("bounds=block", R"(
__global__ void pointed_to(float* p) { *p = 1; } // refused: its address is taken
void launch(float* p) {
  pointed_to<<<1, 64>>>(p);
  void* arguments[] = {&p};
  void* kernels[] = {reinterpret_cast<void*>(pointed_to)};
  cudaLaunchKernel(kernels[0], 1, 1024, arguments);
}
)");
}

TEST(Bounds, BlockSizeOfExported) {
  expectAsMarked("bounds=block", R"(
extern "C" __global__ void exported(float* p) { *p = 1; } // refused: it is extern "C"
void launch(float* p) {
  exported<<<1, 64>>>(p);
}
)");
}

TEST(Bounds, BlockSizeOfAlsoWhenBig) {
  expectAsMarked("bounds=block", R"(
__global__ void also_when_big(float* p) { *p = 1; } // refused: code that this build leaves out names it
void launch(float* p) {
  also_when_big<<<1, 64>>>(p);
#ifdef BIG
  also_when_big<<<1, 1024>>>(p);
#endif
}
)");
}

TEST(Bounds, BlockSizeOfIdle) {
  expectAsMarked("bounds=block", R"(
__global__ void idle(float* p) { *p = 1; } // refused: the given files do not launch it
)");
}

TEST(Bounds, LargerLaunchByTemplateArgument) {
  expectAsMarked("bounds=block", R"(
#ifndef BLOCK
#define BLOCK 128
#endif
__global__ void by_template_argument(float* p) { *p = 1; }
template <int Threads> void run_configured(float* p) { by_template_argument<<<1, Threads>>>(p); }
void launch(float* p) {
  run_configured<BLOCK>(p);
}
)");
}

TEST(Bounds, LargerLaunchByOtherInstance) {
  expectAsMarked("bounds=block", R"(
__global__ void by_other_instance(float* p) { *p = 1; }
template <int Threads> void run_either(float* p) { by_other_instance<<<1, Threads>>>(p); }
void launch(float* p) {
  run_either<128>(p);
#ifdef BIG
  run_either<512>(p);
#endif
}
)");
}

TEST(Bounds, LargerLaunchByFunction) {
  expectAsMarked("bounds=block", R"(
#ifndef BLOCK
#define BLOCK 128
#endif
constexpr int block_size() { return BLOCK; }
__global__ void by_function(float* p) { *p = 1; }
void launch(float* p) {
  by_function<<<1, block_size()>>>(p);
}
)");
}

std::string afterSmallOrLarge(const std::string &Code) {
  return R"(
struct Small { static constexpr int threads = 128; };
struct Large { static constexpr int threads = 512; };
#ifdef BIG
using Config = Large;
typedef double real;
#else
using Config = Small;
typedef float real;
#endif)" +
         Code;
}

TEST(Bounds, LargerLaunchByAlias) {
  expectAsMarked("bounds=block", afterSmallOrLarge(R"(
__global__ void by_alias(float* p) { *p = 1; }
void launch(float* p) {
  by_alias<<<1, Config::threads>>>(p);
}
)"));
}

TEST(Bounds, LargerLaunchByTypeSize) {
  expectAsMarked("bounds=block", afterSmallOrLarge(R"(
__global__ void by_type_size(float* p) { *p = 1; }
void launch(float* p) {
  by_type_size<<<1, 32 * sizeof(real)>>>(p);
}
)"));
}

TEST(Bounds, LargerLaunchByDirective) {
  expectAsMarked("bounds=block", R"(
__global__ void by_directive(float* p) { *p = 1; }
void launch(float* p) {
  const dim3 block(
#ifdef BIG
      512
#else
      128
#endif
  );
  by_directive<<<1, block>>>(p);
}
)");
}

TEST(Bounds, LargerLaunchSpecialised) {
  expectAsMarked("bounds=block", R"(
// nvcc gives a specialisation the bounds of its primary template.
template <class T> __global__ void specialised(T* p) { *p = 1; }
template <> __global__ void specialised(int* p) { *p = 2; }
void launch(float* p, int count) {
  specialised<<<1, 128>>>(p);
  specialised<<<1, 512 * count>>>(reinterpret_cast<int*>(p));
}
)");
}

} // namespace
} // namespace regtrim
