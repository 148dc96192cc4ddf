// A macro of the user's, named like those that the pass writes, is left as it is.
// RUN: %force bounds --diff %s 2>&1 | FileCheck %s
// CHECK: refused: {{.*}}a macro holds the kernel's annotation
// CHECK: block size     64 threads, from __launch_bounds__

#include <cstddef>
#define BOX_BOUNDS(box) __launch_bounds__(box::threads, box::blocks)
struct Box {
  static constexpr int threads = 64, blocks = 2;
};
__global__ BOX_BOUNDS(Box) void boxed(float *p) { *p = 1; }
