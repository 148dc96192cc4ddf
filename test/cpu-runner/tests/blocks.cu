// Indices, block barriers, shared memory and atomics.
// RUN: %cpu-run %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include "Inputs/Support.h"

__global__ void visit(int *Visits, int *Last) {
  unsigned Block =
      (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned Thread =
      (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned Index = Block * blockDim.x * blockDim.y * blockDim.z + Thread;
  ++Visits[Index];
  if (Index == 24 * 30 - 1) {
    Last[0] = blockIdx.x * 100 + blockIdx.y * 10 + blockIdx.z;
    Last[1] = threadIdx.x * 100 + threadIdx.y * 10 + threadIdx.z;
  }
}

template <class T, int N> __global__ void transpose(T *Out) {
  __shared__ volatile T Tile[N][N];
  Tile[threadIdx.y][threadIdx.x] =
      blockIdx.x * 10 + threadIdx.y * N + threadIdx.x;
  __syncthreads();
  Out[(blockIdx.x * N + threadIdx.y) * N + threadIdx.x] =
      Tile[threadIdx.x][threadIdx.y];
}

__global__ void voteWithoutExited(int *Out) {
  if (threadIdx.x >= 70)
    return;
  int Count = __syncthreads_count(threadIdx.x % 2);
  int All = __syncthreads_and(threadIdx.x < 70);
  int NotAll = __syncthreads_and(threadIdx.x != 69);
  int Any = __syncthreads_or(threadIdx.x == 69);
  int None = __syncthreads_or(threadIdx.x >= 70);
  if (threadIdx.x == 0)
    Out[0] = Count, Out[1] = All, Out[2] = NotAll, Out[3] = Any, Out[4] = None;
}

namespace outer {
__shared__ int Slot;
}

// Each block reads before it writes, and must not see the previous block's
// data.
__global__ void readUnwritten(int *Out) {
  extern __shared__ int Words[];
  extern __shared__ unsigned char Bytes[];
  int *Row = Out + 3 * blockIdx.x;
  Row[0] = outer::Slot;
  Row[1] = Words[1];
  outer::Slot = 5;
  Words[1] = 6;
  Row[2] = Bytes[4];
}

__global__ void atomics(int *Out) {
  int T = threadIdx.x;
  atomicAdd(&Out[0], T);
  atomicSub(&Out[1], 2);
  atomicMax(&Out[2], T % 37);
  atomicMin(&Out[3], -T);
  atomicOr(&Out[4], 1 << T % 4);
  atomicXor(&Out[5], T + 1);
  atomicInc((unsigned *)&Out[6], 9);
  atomicDec((unsigned *)&Out[7], 9);
  int Seen = Out[8], Expected;
  do {
    Expected = Seen;
    Seen = atomicCAS(&Out[8], Expected, Expected + 3);
  } while (Seen != Expected);
  atomicAdd(&Out[9], 0x7fffffff);
}

// Thread 0 runs first, so it must give way for the flag to be set.
__global__ void spinOnFlag(int *Out) {
  if (threadIdx.x == 1)
    atomicExch(&Out[0], 7);
  else
    while ((Out[1] = atomicAdd(&Out[0], 0)) == 0) {
    }
}

int main() {
  int *Visits = zeros(24 * 30), *Out = zeros(8);
  visit<<<dim3(2, 3, 4), dim3(5, 3, 2)>>>(Visits, Out);
  Out[2] = std::count(Visits, Visits + 24 * 30, 1);
  print("indices", Out, 3);
  // CHECK: indices: 123 421 720

  transpose<int, 2><<<2, dim3(2, 2)>>>(Out);
  print("transpose", Out, 8);
  // CHECK-NEXT: transpose: 0 2 1 3 10 12 11 13

  voteWithoutExited<<<1, 128>>>(Out);
  print("votes", Out, 5);
  // CHECK-NEXT: votes: 35 1 0 1 0

  readUnwritten<<<2, 1, 8>>>(Out);
  print("poison", Out, 6);
  // CHECK-NEXT: poison: -1 -1 6 -1 -1 6

  atomics<<<1, 64>>>(Out = zeros(10));
  print("atomics", Out, 10);
  // CHECK-NEXT: atomics: 2016 -128 36 -63 15 64 4 6 192 -64

  spinOnFlag<<<1, 2>>>(Out = zeros(2));
  print("spin", Out, 2);
  // CHECK-NEXT: spin: 7 7
}
