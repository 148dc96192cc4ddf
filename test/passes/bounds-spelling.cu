// The user's own spelling of a bound survives a new cap.
// RUN: %force bounds --max-regs 64 %s -o %t.cu > %t.log 2>&1
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: FileCheck %s --check-prefix=LOG --implicit-check-not=withheld < %t.log
// RUN: nvcc -arch=sm_90 -Werror all-warnings -DBLOCK=512 -cubin %t.cu -o %t.cubin

template <int Rows, int Columns>
struct Tile {
  static constexpr int threads = Rows * Columns;
};

// CHECK: __launch_bounds__(Tile<16, 8>::threads, IF_ELSE_SM90((Tile<16, 8>::threads) == 128 ? 8 : 0, 0))
__global__ void __launch_bounds__(Tile<16, 8>::threads) tiled(float* p) { *p = 1; }

// CHECK: __launch_bounds__(128 /* one tile */, IF_ELSE_SM90(8, 2))
__global__ void __launch_bounds__(128 /* one tile */, 2) commented(float* p) { *p = 1; }

#ifndef BLOCK
#define BLOCK 128
#endif

// The block minimum must fit whatever BLOCK another build sets.
// CHECK: __launch_bounds__(BLOCK, IF_ELSE_SM90((BLOCK) == 128 ? 8 : 0, 0))
__global__ void __launch_bounds__(BLOCK) configured(float* p) { *p = 1; }

// A macro that makes the arguments from a type stays for the other builds.
// CHECK: IF_ELSE_SM90(__launch_bounds__(Box::threads, Box::threads == 64 ? 16 : Box::blocks), BOX_BOUNDS(Box))
// LOG: block size     64 threads, from __launch_bounds__
#define BOX_BOUNDS(box) __launch_bounds__(box::threads, box::blocks)
struct Box {
  static constexpr int threads = 64, blocks = 2;
};
__global__ BOX_BOUNDS(Box) void boxed(float *p) { *p = 1; }
