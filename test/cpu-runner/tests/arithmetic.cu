// The two compilations, intrinsics, inline PTX and floating point.
// RUN: %cpu-run %s 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
#include <cmath>
#include <iostream>

__host__ __device__ inline int architecture() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__;
#else
  return 0;
#endif
}

__global__ void compute(unsigned Six, float NearOne) {
  printf("device %d\n", architecture());
  // CHECK: device 900

  printf("%d %d %d %d %x %u\n", __popc(Six), __clz(Six), __clz(0), __ffs(Six),
         __brev(Six), __umulhi(Six, 1U << 31));
  // CHECK-NEXT: 2 29 32 2 60000000 3
  printf("%d %u %g %g\n", min(-1, 2), min(-1, Six), max(1.5F, 2.5),
         max(NAN, 1.0F));
  // CHECK-NEXT: -1 6 2.5 1
  printf("%g %g %.4f %g %zu\n", fabs(-NearOne + 1) * 4096, sqrtf(16), exp(1.0),
         rsqrtf(4), sizeof(fabs(NearOne)));
  // CHECK-NEXT: 1 4 2.7183 0.5 4

  // Only a fused multiply-add keeps the last bit of the product.
  float Rounded = NearOne * NearOne;
  printf("%a %a\n", NearOne * NearOne - Rounded,
         fmaf(NearOne, NearOne, -Rounded));
  // CHECK-NEXT: 0x0p+0 0x1p-24

  unsigned InPlace = Six, Count, Copy;
  asm("brev.b32 %0, %0;" : "+r"(InPlace));
  asm volatile("popc.b32\t%0, %1;\n" : "=r"(Count) : "r"(Six));
  asm("mov.b32 %0, %1;" : "=r"(Copy) : "r"(Six));
  asm volatile("" : "+r"(Copy)::"memory");
  asm volatile("" : "+r"(InPlace), "+r"(Count), "+r"(Copy));
  asm volatile("" ::: "memory");
  printf("%x %u %u\n", InPlace, Count, Copy);
  // CHECK-NEXT: 60000000 2 6

  float Unset;
  printf("%x\n", __float_as_uint(Unset));
  // CHECK-NEXT: ffffffff
}

int main() {
  compute<<<1, 1>>>(6, 1 + 0x1p-12F);
  std::cout << "host " << architecture() << "\n";
  // CHECK-NEXT: host 0
}
