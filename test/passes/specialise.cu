// RUN: %force specialise --allow assumptions %s -o %t.cu -- -I %tools
// RUN: grep -v '^// ' %t.cu | FileCheck %s
// RUN: %force specialise --allow assumptions %t.cu --diff -- -I %tools | count 0
// RUN: %cpu-run -I %tools %s > %t.expected
// RUN: %cpu-run -I %tools %t.cu | diff %t.expected -

// RUN: nvcc -arch=sm_90 -ptx -I %tools %s -o - | FileCheck %s --check-prefix BEFORE
// RUN: nvcc -arch=sm_90 -Werror all-warnings -ptx -I %tools %t.cu -o - | FileCheck %s --check-prefix AFTER
// RUN: nvcc -arch=sm_75 -Werror all-warnings -G -rdc=true -ptx -I %tools %t.cu -o %t.ptx
// RUN: %clang-check -Wall -Wextra -Werror -I %tools %t.cu

// The figures show the gain, so the search takes it without a timing.
// RUN: regtrim fix --arch sm_90 -j1 --allow assumptions --passes specialise --kernel window --max-regs 24 %s --diff -- -I %tools | grep -q '^+.*width == WIDTH'

// Behind a guard of `split` the facts would be lost to the other groups.
// RUN: %force split=by-4 --kernel window %t.cu -o %t.split.cu -- -I %tools
// RUN: grep -v '^// ' %t.split.cu | FileCheck %s --check-prefix SPLIT
// SPLIT: {{^}}  __builtin_assume(!twice);
// SPLIT: if (window_zero[0] == 0)

// The patch follows the command line, and an edit to a macro.
// RUN: sed 's/define WIDTH 6/define WIDTH 9/' %s > %t.edited.cu
// RUN: sed -i 's/define WIDTH 6/define WIDTH 9/' %t.cu
// RUN: %cpu-run -I %tools -D 'STEPS=1|4' -D SMALL -D LOUD=2 %t.edited.cu > %t.expected
// RUN: %cpu-run -I %tools -D 'STEPS=1|4' -D SMALL -D LOUD=2 %t.cu | diff %t.expected -
#include "program.h"

#define WIDTH 6
#ifndef STEPS
#define STEPS 3
#endif
#ifndef LOUD
#define LOUD true
#endif
#ifdef SMALL
typedef unsigned char index_t;
#else
typedef int index_t;
#endif
constexpr int halo = 2;
constexpr size_t lanes = 32;
enum class Edge { wrap, clamp };

// CHECK:      void window(
// CHECK-NEXT: {{^}}  // Assumes that every launch passes these values for width, rows and twice.
// CHECK-NEXT: {{^}}  __builtin_assume(width == WIDTH);
// CHECK-NEXT: {{^}}  __builtin_assume(rows == 7);
// CHECK-NEXT: {{^}}  __builtin_assume(!twice);
// CHECK-NEXT: {{^}}  int held[16];
// BEFORE-LABEL: .entry _Z6window
// BEFORE-DAG:   .local
// BEFORE-DAG:   {{div|rem}}.s32
// BEFORE-DAG:   bra
// AFTER-LABEL:  .entry _Z6window
// AFTER-NOT:    {{\.local|div\.|rem\.|bra}}
// AFTER:        ret;
__global__ void window(const int* in, int* out, const int width, int rows, int seed, bool twice = false) {
  int held[16];
  const int t = threadIdx.x;
  for (int i = 0; i < width; ++i) held[i] = in[t * width + i];
  int sum = seed;
  for (int i = 0; i < width; ++i)
    for (int j = 0; j < width; ++j) sum += held[i] * held[j];
  if (twice) sum += in[t / rows];
  out[t] += sum % rows;
}

// CHECK:      void named(
// CHECK:      __builtin_assume(steps == (STEPS));
// CHECK-NEXT: __builtin_assume(halo == ::halo);
// CHECK-NEXT: __builtin_assume(edge == Edge::clamp);
// CHECK-NEXT: __builtin_assume(static_cast<int>(other) == 0);
// CHECK-NEXT: __builtin_assume(late == -4);
__global__ void named(int* out, int steps, size_t halo, Edge edge, Edge other, long late) {
  for (; steps > 0; --steps) out[threadIdx.x] += edge == other ? 1 : int(halo) * late;
}

// CHECK:      void derived(
// CHECK:      __builtin_assume(area == ((WIDTH + 1) * halo));
// CHECK-NEXT: __builtin_assume(twice == (STEPS * 2));
// CHECK-NEXT: __builtin_assume(wide == (static_cast<long>(WIDTH) << 32));
// CHECK-NEXT: __builtin_assume(signs == static_cast<int>(lanes));
// CHECK-NEXT: __builtin_assume(index == static_cast<index_t>(300));
// CHECK-NEXT: __builtin_assume(letter == static_cast<char>(-1));
// CHECK-NEXT: __builtin_assume(loud == static_cast<bool>((LOUD)));
__global__ void derived(int* out, int area, int twice, long wide, int signs, const index_t index, char letter, bool loud) {
  out[threadIdx.x] += area + twice + int(wide >> 32) + signs + index + letter + loud;
}

// CHECK:      void uncontracted(
// CHECK:      #endif
// CHECK-NEXT: // Assumes
__global__ void uncontracted(int* out, int n) {
#ifdef __clang__
#pragma clang fp contract(off)
#endif
  out[threadIdx.x] += n;
}

// CHECK:      void scaled(
// CHECK-NEXT: passes this value for factor.
// CHECK-NEXT: __builtin_assume(factor == static_cast<T>(5));
// CHECK-NEXT: out[threadIdx.x]
template <class T>
__global__ void scaled(int* out, T factor, int size) {
  out[threadIdx.x] = out[threadIdx.x] * int(factor) + size;
}

int main(int argc, char**) {
  const int* in = device_random<int>(32 * WIDTH, 1);
  int* out = device_zeros<int>(32);
  int half = 3, wrap_at = 300;
  int rows = 2 * half + 1;
  window<<<1, 32>>>(in, out, WIDTH, rows, argc);
  window<<<1, 32>>>(in, out, WIDTH, 7, 1, false);
  const int steps = STEPS;
  named<<<1, 32>>>(out, steps, halo, Edge::clamp, Edge(0), -4);
  const int side = WIDTH + 1;
  const long wide = WIDTH;
  derived<<<1, 32>>>(out, side * halo, STEPS * 2, wide << 32, lanes, wrap_at, -1, LOUD);
  uncontracted<<<1, 32>>>(out, 2);
  scaled<int><<<1, 32>>>(out, 5, sizeof(int));
  scaled<short><<<1, 32>>>(out, 5, sizeof(short));
  CHECK_LAUNCH();
  print_hash(out, 32);
}
