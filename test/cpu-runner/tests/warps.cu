// Shuffles, votes and reductions, in a block whose second warp has eight lanes.
// RUN: %cpu-run %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include "Inputs/Support.h"

constexpr unsigned All = ~0U;

template <class Function> __global__ void evaluate(int *Out, Function Compute) {
  Out[threadIdx.x] = Compute(int(threadIdx.x));
}

/// Prints the results of the last eight lanes of the first warp, and of the
/// second warp.
template <class Function> void show(const char *Label, Function Compute) {
  int *Out = zeros(40);
  evaluate<<<1, 40>>>(Out, Compute);
  print(Label, Out + 24, 16);
}

int main() {
  show("index", [] __device__(int T) { return __shfl_sync(All, T, 5, 4); });
  // CHECK: index: 25 25 25 25 29 29 29 29 33 33 33 33 37 37 37 37
  show("up", [] __device__(int T) { return __shfl_up_sync(All, T, 1, 4); });
  // CHECK-NEXT: up: 24 24 25 26 28 28 29 30 32 32 33 34 36 36 37 38

  // Lanes that do not exist give poison.
  show("down", [] __device__(int T) { return __shfl_down_sync(All, T, 2); });
  // CHECK-NEXT: down: 26 27 28 29 30 31 30 31 34 35 36 37 38 39 -1 -1

  // A group can read an earlier group, but not a later one.
  show("xor", [] __device__(int T) {
    return int(2 * __shfl_xor_sync(All, T / 2.0, 4, 4));
  });
  // CHECK-NEXT: xor: 24 25 26 27 24 25 26 27 32 33 34 35 32 33 34 35

  show("ballot", [] __device__(int T) {
    unsigned Mask = T % 2 ? 0xaaaaaaaa : 0x55555555;
    return int(__ballot_sync(Mask, T % 32 < 4));
  });
  // CHECK-NEXT: ballot: 5 10 5 10 5 10 5 10 5 10 5 10 5 10 5 10
  show("any-all", [] __device__(int T) {
    return 10 * __any_sync(All, T == 3) + __all_sync(All, T > 3);
  });
  // CHECK-NEXT: any-all: 10 10 10 10 10 10 10 10 1 1 1 1 1 1 1 1
  show("match",
       [] __device__(int T) { return __popc(__match_any_sync(All, T / 3)); });
  // CHECK-NEXT: match: 3 3 3 3 3 3 2 2 1 3 3 3 3 3 3 1
  show("reduce", [] __device__(int T) {
    return __reduce_add_sync(All, T) + 1000 * __reduce_max_sync(All, T - 1);
  });
  // CHECK-NEXT: reduce: 30496 30496 30496 30496 30496 30496 30496 30496 38284 38284 38284 38284 38284 38284 38284 38284
  show("active", [] __device__(int T) {
    return T % 4 ? __popc(__activemask()) : -__popc(__activemask());
  });
  // CHECK-NEXT: active: -8 24 24 24 -8 24 24 24 -2 6 6 6 -2 6 6 6

  // Since sm_70, lanes may meet at different calls.
  show("branches", [] __device__(int T) {
    return T % 2 ? __shfl_xor_sync(All, T, 1) : __shfl_xor_sync(All, -T, 1);
  });
  // CHECK-NEXT: branches: 25 -24 27 -26 29 -28 31 -30 33 -32 35 -34 37 -36 39 -38

  show("syncwarp", [] __device__(int T) {
    __shared__ int Slots[40];
    Slots[T] = T;
    __syncwarp();
    return Slots[T ^ 7];
  });
  // CHECK-NEXT: syncwarp: 31 30 29 28 27 26 25 24 39 38 37 36 35 34 33 32
}
