// The cases of `block` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;

constexpr const char *Plain = "out[blockIdx.x * blockDim.x + threadIdx.x] = 1;";

Rewritten launched(const std::string &Body,
                   const std::string &Launch = "k<<<n, 512>>>(out);",
                   const std::string &Before = "",
                   llvm::StringRef Step = "block") {
  return rewrite(Step,
                 Before + "\n__global__ void k(float *out) {\n" + Body +
                     "\n}\nint main(int n, char **) {\n  float *out = 0;\n" +
                     Launch + "\n}\n");
}

TEST(Block, RewritesALaunchInItsOwnTerms) {
  EXPECT_THAT(launched(Plain), Writes("k<<<n * 4, 128>>>(out);"));
  EXPECT_THAT(
      launched(Plain, "k<<<n / B + 1, B>>>(out);", "#define B 256 + 256"),
      Writes("k<<<(n / B + 1) * 4, (B) / 4>>>(out);"));
  EXPECT_THAT(
      launched(Plain, "dim3 grid(n), block(256); k<<<grid, block>>>(out);"),
      Writes("k<<<dim3(grid.x * 4, grid.y, grid.z), dim3(block.x / 4, block.y, "
             "block.z)>>>"));
}

TEST(Block, ScalesTheWholeGridInEveryBuild) {
  EXPECT_THAT(launched(Plain, "k<<<n / 256 ?: 1, 512>>>(out);"),
              Writes("k<<<(n / 256 ?: 1) * 4, 128>>>"));
  EXPECT_THAT(
      launched(Plain, "k<<<G, 512>>>(out);", "#ifndef G\n#define G 9\n#endif"),
      Writes("k<<<(G) * 4, 128>>>"));
  EXPECT_THAT(
      launched(
          Plain, "grid_t g = n; k<<<g, 512>>>(out);",
          "#ifdef X\ntypedef dim3 grid_t;\n#else\ntypedef int grid_t;\n#endif"),
      AllOf(IsUnchanged(), Refuses("in every build")));
}

TEST(Block, FlattensABlockUnderAnAssumption) {
  EXPECT_THAT(
      launched("int t = threadIdx.y; out[threadIdx.x + 32 * (t + blockDim.y * "
               "blockIdx.y)] = 1;",
               "k<<<n, dim3(32, 16)>>>(out);"),
      AllOf(Writes("k<<<dim3(n, 4), dim3(32, 4)>>>"), Writes("Assumes that")));
}

TEST(Block, AcceptsAStrideOverTheGrid) {
  EXPECT_THAT(launched("for (int i = blockIdx.x * blockDim.x + threadIdx.x; i "
                       "< 9999; i += gridDim.x * blockDim.x) out[i] = 1;"),
              Writes("k<<<n * 4, 128>>>"));
}

TEST(Block, RefusesAKernelThatSeesItsBlocks) {
  for (const char *Body :
       {"out[blockIdx.x * 512 + threadIdx.x] = 1;",
        "out[blockIdx.x * blockDim.x - threadIdx.x] = 1;",
        "out[2 * blockIdx.x * blockDim.x + threadIdx.x] = 1;",
        "out[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x;",
        "out[blockIdx.x * blockDim.x + threadIdx.x] = lane();",
        "uint3 t = threadIdx; out[t.x] = 1;",
        "struct Who { unsigned t = threadIdx.x; }; Who w{}; out[w.t] = 1;",
        "out[blockIdx.x * blockDim.x + threadIdx.x] = 1; __syncthreads();",
        "__shared__ float s; out[blockIdx.x * blockDim.x + threadIdx.x] = s;",
        ("int i = blockIdx.x * blockDim.x + threadIdx.x;\n#ifdef X\ni = "
         "lane();\n#endif\nout[i] = 1;")})
    EXPECT_THAT(launched(Body, "k<<<n, 512>>>(out);",
                         "__device__ int lane() { return threadIdx.x % 256; }"),
                IsUnchanged())
        << Body;
}

TEST(Block, RefusesASizeThatABuildCanChange) {
  EXPECT_THAT(
      launched(Plain, "k<<<n, B>>>(out);", "#ifndef B\n#define B 512\n#endif"),
      AllOf(IsUnchanged(), Refuses("fixed in every build")));
  EXPECT_THAT(launched(Plain, "k<<<n, 512>>>(out); k<<<n, 130>>>(out);"),
              IsUnchanged());
}

} // namespace
} // namespace regtrim
