// A bound is written with the launch's own macro or constant, and never with its value.
// REQUIRES: cuda-13
// RUN: %force bounds --max-regs 32 %s -o %t.cu 2> %t.log
// RUN: grep -v '^//' %t.cu | grep -o 'IF_SM90[_0-9]*(__.*' | FileCheck %s
// RUN: FileCheck --check-prefix=LOG %s < %t.log

// With other sizes in their place, every launch still starts.
// RUN: sed -e 's/^#define THREADS 128/#define THREADS 512/' -e 's/ = 64;/ = 256;/' %t.cu > %t.edited.cu
// RUN: regtrim report --arch sm_90 --format json %t.edited.cu -- -Xptxas -Werror | %query \
// RUN:   "k['block_size'] == 512 and not any(k['failed_launches'] for k in kernels)"

#define THREADS 128
#define ROWS 2
constexpr int Width = 64;
namespace {
constexpr int Unnamed = 64;
}
struct Tile {
  static constexpr int threads = 64;
};
struct Patch {
  static constexpr int threads = 64;
};

// CHECK: __launch_bounds__(THREADS, THREADS == 128 ? 16 : 0)
__global__ void by_macro(float* p) { *p = 1; }
// CHECK-NEXT: __launch_bounds__(Width * ROWS, (Width * ROWS) == 128 ? 16 : 0)
__global__ void by_shape(float* p) { *p = 1; }
// CHECK-NEXT: __launch_bounds__(THREADS,
__global__ void by_variable(float* p) { *p = 1; }
// CHECK-NEXT: __launch_bounds__(Unnamed,
__global__ void by_unnamed(float* p) { *p = 1; }
// CHECK-NEXT: __launch_bounds__(Tile::threads, Tile::threads == 64 ? 32 : 0)
__global__ void by_member(float* p) { *p = 1; }
namespace solver {
#ifdef OWN_TILES
#include "tiles.h"
#endif
// CHECK-NEXT: __launch_bounds__(::Tile::threads,
__global__ void in_namespace(float* p) { *p = 1; }
struct Patch {
  static constexpr int threads = 32;
};
// CHECK-NEXT: __launch_bounds__(::Patch::threads, ::Patch::threads == 64 ? 32 : 0)
__global__ void beside_namesake(float* p) { *p = 1; }
}
// CHECK-NEXT: __launch_bounds__(Size, Size == 128 ? 16 : Size == 256 ? 8 : 0)
template <int Size> __global__ void by_parameter(float* p) { *p = Size; }
// CHECK-NEXT: __launch_bounds__(256, 8)
__global__ void by_number(float* p) { *p = 1; }

// CHECK-NEXT: __maxnreg__(32)
// LOG-DAG: :[[@LINE+1]]: refused: {{.*}} takes its size from a constant that the kernel cannot name
__global__ void by_local(float* p) { *p = 1; }
// CHECK-NEXT: __maxnreg__(32)
// LOG-DAG: :[[@LINE+1]]: refused: {{.*}} takes its size from a constant that the kernel cannot name
__global__ void by_later(float* p) { *p = 1; }
// CHECK-NEXT: __maxnreg__(32)
// LOG-DAG: :[[@LINE+1]]: refused: {{.*}} do not name their size in one way
__global__ void by_two(float* p) { *p = 1; }
// CHECK-NEXT: __maxnreg__(32)
// LOG-DAG: :[[@LINE+1]]: refused: {{.*}} cannot stand beside __block_size__
__block_size__((128, 1, 1)) __global__ void by_attribute(float* p) { *p = 1; }

// CHECK-NEXT: __maxnreg__(32)
// LOG-DAG: :[[@LINE+6]]: refused: {{.*}} takes its size from a constant that the kernel cannot name
__global__ void by_optional(float* p);
#ifndef NO_DEMO
constexpr int Demo = 64;
void demo(float* p) { by_optional<<<1, Demo>>>(p); }
#endif
__global__ void by_optional(float* p) { *p = 1; }

#define LATER 128
template <int Threads> void run(float* p) { by_parameter<Threads><<<1, Threads>>>(p); }

int main() {
  float* p = nullptr;
  by_macro<<<1, THREADS>>>(p);
  const dim3 block(Width, ROWS);
  by_shape<<<1, block>>>(p);
  int threads = THREADS;
  by_variable<<<1, threads>>>(p);
  by_unnamed<<<1, Unnamed>>>(p);
  by_member<<<1, Tile::threads>>>(p);
  solver::in_namespace<<<1, Tile::threads>>>(p);
  solver::beside_namesake<<<1, Patch::threads>>>(p);
  run<128>(p);
  run<256>(p);
  by_number<<<1, dim3(16, 16)>>>(p);
  constexpr int local = 64;
  by_local<<<1, local>>>(p);
  by_later<<<1, LATER>>>(p);
  by_two<<<1, THREADS>>>(p);
  by_two<<<1, Width>>>(p);
  by_attribute<<<1, 1>>>(p);
}
