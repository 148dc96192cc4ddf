// The user's own spelling of a bound survives a new cap.
// RUN: %force bounds --max-regs 64 %s -o %t.cu > %t.log 2>&1
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: not grep withheld %t.log
// RUN: nvcc -arch=sm_90 -Werror all-warnings -DBLOCK=512 -cubin %t.cu -o %t.cubin

template <int Rows, int Columns>
struct Tile {
  static constexpr int threads = Rows * Columns;
};

// CHECK: __launch_bounds__(Tile<16, 8>::threads, (Tile<16, 8>::threads) == 128 ? 8 : 0)
__global__ void __launch_bounds__(Tile<16, 8>::threads) tiled(float* p) { *p = 1; }

// CHECK: __launch_bounds__(128 /* one tile */,
__global__ void __launch_bounds__(128 /* one tile */, 2) commented(float* p) { *p = 1; }

#ifndef BLOCK
#define BLOCK 128
#endif

// The block minimum must fit whatever BLOCK another build sets.
// CHECK: __launch_bounds__(BLOCK, (BLOCK) == 128 ? 8 : 0)
__global__ void __launch_bounds__(BLOCK) configured(float* p) { *p = 1; }
