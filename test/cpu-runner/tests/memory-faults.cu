// Out-of-bounds accesses, undefined behaviour and traps end the program.
// RUN: env ASAN_OPTIONS=symbolize=0 %cpu-run %s 2>&1 | FileCheck %s
#include "Inputs/Support.h"

// Hides the array's type, so that only AddressSanitizer can catch the access.
__device__ void store(int *Array, int Index) { Array[Index] = 1; }

// CHECK-LABEL: case global
// CHECK: AddressSanitizer: heap-buffer-overflow
// CHECK: {{^}}failed
__global__ void global(int *Out) { Out[threadIdx.x] = 1; }

// CHECK-LABEL: case static shared
// CHECK: AddressSanitizer: global-buffer-overflow
// CHECK: {{^}}failed
__global__ void staticShared() {
  __shared__ int Tile[32];
  store(Tile, threadIdx.x);
}

// CHECK-LABEL: case after dynamic shared
// CHECK: AddressSanitizer: use-after-poison
// CHECK: {{^}}failed
// CHECK-LABEL: case before dynamic shared
// CHECK: AddressSanitizer: use-after-poison
// CHECK: {{^}}failed
__global__ void dynamicShared(int Index) {
  extern __shared__ int Words[];
  Words[Index] = 1;
}

// CHECK-LABEL: case local
// CHECK: AddressSanitizer: stack-buffer-overflow
// CHECK: {{^}}failed
__global__ void localAfterBarrier() {
  int Local[4];
  __syncthreads();
  store(Local, threadIdx.x);
}

// CHECK-LABEL: case row
// CHECK-NEXT: memory-faults.cu:[[#@LINE+4]]:{{.*}} index 4 out of bounds
// CHECK: {{^}}failed
__global__ void pastRow() {
  __shared__ int Tile[4][4];
  Tile[0][threadIdx.x] = 1;
}

// CHECK-LABEL: case overflow
// CHECK-NEXT: runtime error: signed integer overflow: 65536 * 65536
// CHECK: {{^}}failed
// CHECK-LABEL: case division
// CHECK-NEXT: runtime error: division by zero
// CHECK: {{^}}failed
__global__ void squareAndDivide(int *Out, int X) { *Out = X * X / X; }

// CHECK-LABEL: case misaligned
// CHECK-NEXT: runtime error: {{.*}} misaligned address
// CHECK: {{^}}failed
__global__ void misaligned(float *Data) { Data[0] = ((float4 *)(Data + 1))->x; }

// CHECK-LABEL: case static shared limit
// CHECK-NEXT: error: {{.*}} has 49156 bytes of static shared memory
// CHECK-NEXT: failed
__global__ void tooMuchShared() {
  __shared__ int Large[12 * 1024], Extra;
  Large[0] = Extra;
}

// CHECK-LABEL: case trap
// CHECK-NEXT: error: __trap called by thread (3,0,0)
// CHECK-NEXT: failed
__global__ void trap() {
  if (threadIdx.x == 3)
    __trap();
}

// CHECK-LABEL: case host copy
// CHECK: AddressSanitizer: heap-buffer-overflow
// CHECK: {{^}}failed

int main() {
  inChild("global", [] { global<<<1, 33>>>(zeros(32)); });
  inChild("static shared", [] { staticShared<<<1, 33>>>(); });
  inChild("after dynamic shared", [] { dynamicShared<<<1, 1, 12>>>(3); });
  inChild("before dynamic shared", [] { dynamicShared<<<1, 1, 12>>>(-1); });
  inChild("local", [] { localAfterBarrier<<<1, 5>>>(); });
  inChild("row", [] { pastRow<<<1, 5>>>(); });
  inChild("overflow", [] { squareAndDivide<<<1, 1>>>(zeros(1), 65536); });
  inChild("division", [] { squareAndDivide<<<1, 1>>>(zeros(1), 0); });
  inChild("misaligned", [] { misaligned<<<1, 1>>>(zeros<float>(8)); });
  inChild("static shared limit", [] { tooMuchShared<<<1, 1>>>(); });
  inChild("trap", [] { trap<<<1, 4>>>(); });
  inChild("host copy",
          [] { cudaMemcpy(zeros(1), zeros(2), 8, cudaMemcpyDefault); });
}
