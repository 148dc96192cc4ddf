// Inline PTX that computes, accesses memory, reads special registers and ends a thread.
// RUN: %cpu-run %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include "Inputs/Support.h"

__global__ void compute(unsigned Six, float *Memory) {
  unsigned Sum = 1, Difference, Product = Six, Flipped;
  asm("add.u32 %0, %0, %1;" : "+r"(Sum) : "r"(Six));
  asm("sub.u32 %0, %2, %1;" : "=r"(Difference) : "r"(Six), "r"(Sum * 2));
  asm("mul.lo.u32 %0, %0, 5;" : "+r"(Product));
  asm("xor.b32 %0, %1, 3;" : "=r"(Flipped) : "r"(Six));
  float Loaded;
  asm volatile("st.f32 [%0], %1;" : : "l"(Memory), "f"(2.5F) : "memory");
  asm volatile("ld.f32 %0, [%1];" : "=f"(Loaded) : "l"(Memory) : "memory");
  printf("%u %u %u %u %g %g\n", Sum, Difference, Product, Flipped, *Memory, Loaded);
  // CHECK: 7 8 30 5 2.5 2.5
}

__global__ void locate() {
  unsigned X, Y, Lane;
  asm("mov.u32 %0, %%tid.x;" : "=r"(X));
  asm("mov.u32 %0, %%tid.y;" : "=r"(Y));
  asm("mov.u32 %0, %%laneid;" : "=r"(Lane));
  if (threadIdx.x == 3 && threadIdx.y == 5)
    printf("%u %u %u\n", X, Y, Lane);
  // CHECK-NEXT: 3 5 11
}

struct Mark {
  int *At;
  __device__ ~Mark() { *At += 10; }
};
__device__ void stop() { asm volatile("exit;"); }

// Threads that have ended run no destructor, and hold up no barrier.
__global__ void leave(int *Out) {
  Mark Last{&Out[threadIdx.x]};
  ++Out[threadIdx.x];
  if (threadIdx.x == 0)
    asm volatile("ret;");
  if (threadIdx.x == 2)
    stop();
  __syncthreads();
}

int main() {
  compute<<<1, 1>>>(6, zeros<float>(1));
  locate<<<1, dim3(8, 8)>>>();
  int *Out = zeros(4);
  leave<<<2, 4>>>(Out);
  print("left", Out, 4);
  // CHECK-NEXT: left: 2 22 2 22
}
