// Barriers and warp collectives that not every thread reaches.
// RUN: %cpu-run %s 2>&1 | FileCheck %s
#include "Inputs/Support.h"

// CHECK-LABEL: case two barriers
// CHECK-NEXT: error: divergent barrier
// CHECK-NEXT: thread (0,0,0) of block (1,0,0) waits in __syncthreads
// CHECK-NEXT: thread (40,0,0) of block (1,0,0) waits in __syncthreads
// CHECK-NEXT: failed
__global__ void twoBarriers() {
  if (blockIdx.x == 0 || threadIdx.x < 40)
    __syncthreads();
  else
    __syncthreads();
}

// CHECK-LABEL: case two callers
// CHECK-NEXT: error: divergent barrier
// CHECK: called from
// CHECK: failed
__device__ void synchronize() { __syncthreads(); }
__global__ void twoCallers() {
  if (threadIdx.x == 0)
    synchronize();
  else
    synchronize();
}

// CHECK-LABEL: case shuffle in a branch
// CHECK-NEXT: error: deadlock: lanes 0xfffffff0 never reach a warp collective
// CHECK-NEXT: thread (0,0,0) of block (0,0,0) waits in __shfl_xor_sync
// CHECK-NEXT: thread (4,0,0) of block (0,0,0) has exited
// CHECK-NEXT: failed
__global__ void shuffleInBranch() {
  if (threadIdx.x < 4)
    __shfl_xor_sync(~0U, 1, 1);
}

// CHECK-LABEL: case warp against block
// CHECK-NEXT: error: deadlock: lanes 0x00000001
// CHECK-NEXT: thread (1,0,0) of block (0,0,0) waits in __syncwarp
// CHECK-NEXT: thread (0,0,0) of block (0,0,0) waits in __syncthreads
// CHECK-NEXT: failed
__global__ void warpAgainstBlock() {
  if (threadIdx.x != 0)
    __syncwarp();
  __syncthreads();
}

// CHECK-LABEL: case different collectives
// CHECK-NEXT: error: deadlock
// CHECK-NEXT: waits in __any_sync
// CHECK-NEXT: waits in __all_sync
// CHECK-NEXT: failed
__global__ void differentCollectives() {
  threadIdx.x == 0 ? __any_sync(~0U, 1) : __all_sync(~0U, 1);
}

// CHECK-LABEL: case caller outside the mask
// CHECK-NEXT: error: mask 0x0000ffff leaves out the calling lane
// CHECK-NEXT: thread (16,0,0)
// CHECK-NEXT: failed
__global__ void outsideMask() { __ballot_sync(0xffff, 1); }

int main() {
  inChild("two barriers", [] { twoBarriers<<<2, 64>>>(); });
  inChild("two callers", [] { twoCallers<<<1, 2>>>(); });
  inChild("shuffle in a branch", [] { shuffleInBranch<<<1, 32>>>(); });
  inChild("warp against block", [] { warpAgainstBlock<<<1, 32>>>(); });
  inChild("different collectives", [] { differentCollectives<<<1, 32>>>(); });
  inChild("caller outside the mask", [] { outsideMask<<<1, 32>>>(); });
}
