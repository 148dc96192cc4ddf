// Races are reported even where index order happens to give the right answer.
// RUN: %cpu-run %s 2>&1 | FileCheck %s
#include "Inputs/Support.h"

#include <cassert>

__shared__ int Slots[64];

// CHECK-LABEL: case read after write
// CHECK-NEXT: error: data race
// CHECK-NEXT: write by thread (0,0,0)
// CHECK-NEXT: read by thread (1,0,0)
// CHECK-NEXT: failed
// CHECK-LABEL: case global memory
// CHECK-NEXT: error: data race
// CHECK: failed
__global__ void readAfterWrite(int *Global) {
  int *Slot = Global ? Global : Slots;
  if (threadIdx.x == 0)
    *Slot = 1;
  assert(*Slot == 1);
}

// CHECK-LABEL: case write after read
// CHECK-NEXT: error: data race
// CHECK-NEXT: read by thread (0,0,0)
// CHECK-NEXT: write by thread (1,0,0)
// CHECK-NEXT: failed
__global__ void writeAfterRead() {
  Slots[threadIdx.x] = 1;
  __syncthreads();
  Slots[threadIdx.x] = Slots[(threadIdx.x + 1) % 64] + 1;
}

// CHECK-LABEL: case private slot
// CHECK-NEXT: error: data race
// CHECK-NEXT: write by thread (0,0,0)
// CHECK-NEXT: write by thread (0,1,0)
// CHECK-NEXT: failed
__global__ void privateSlot() {
  __shared__ volatile int Private[8];
  Private[threadIdx.x] = threadIdx.y;
}

// CHECK-LABEL: case structure copy
// CHECK-NEXT: error: data race
// CHECK: failed
__global__ void structureCopy() {
  __shared__ int3 Point;
  int3 Own = make_int3(0, 0, threadIdx.x);
  Point = Own;
}

// CHECK-LABEL: case atomic after write
// CHECK-NEXT: error: data race
// CHECK-NEXT: write by thread (0,0,0)
// CHECK-NEXT: atomic by thread (1,0,0)
// CHECK-NEXT: failed
__global__ void atomicAfterWrite() {
  if (threadIdx.x == 0)
    Slots[0] = 0;
  atomicAdd(Slots, 1);
}

// CHECK-LABEL: case lanes in the mask
// CHECK-NEXT: passed
// CHECK-LABEL: case lanes outside the mask
// CHECK-NEXT: error: data race
// CHECK: failed
// CHECK-LABEL: case another warp
// CHECK-NEXT: error: data race
// CHECK: failed
__global__ void halfWarpBarrier(int Distance, int *Out) {
  Slots[threadIdx.x] = threadIdx.x;
  __syncwarp(0xffffU << (threadIdx.x & 16));
  Out[threadIdx.x] = Slots[threadIdx.x ^ Distance];
}

// CHECK-LABEL: case harmless sharing
// CHECK-NEXT: passed
__global__ void harmless(char *Out) {
  __shared__ char Bytes[64];
  Slots[0] = blockIdx.x;
  Bytes[threadIdx.x] = threadIdx.x + Slots[0];
  Out[threadIdx.x] = Bytes[threadIdx.x];
}

int main() {
  inChild("read after write", [] { readAfterWrite<<<1, 2>>>(nullptr); });
  inChild("global memory", [] { readAfterWrite<<<1, 2>>>(zeros(1)); });
  inChild("write after read", [] { writeAfterRead<<<1, 64>>>(); });
  inChild("private slot", [] { privateSlot<<<1, dim3(8, 2)>>>(); });
  inChild("structure copy", [] { structureCopy<<<1, 2>>>(); });
  inChild("atomic after write", [] { atomicAfterWrite<<<1, 2>>>(); });
  inChild("lanes in the mask",
          [] { halfWarpBarrier<<<1, 64>>>(8, zeros(64)); });
  inChild("lanes outside the mask",
          [] { halfWarpBarrier<<<1, 64>>>(16, zeros(64)); });
  inChild("another warp", [] { halfWarpBarrier<<<1, 64>>>(32, zeros(64)); });
  inChild("harmless sharing", [] { harmless<<<2, 64>>>(zeros<char>(64)); });
}
