// RUN: %force unroll %s -o %t.cu
// RUN: FileCheck %s --strict-whitespace < %t.cu
// RUN: %force unroll %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -Werror all-warnings -Xcompiler -Wall,-Werror -c %t.cu -o %t.o
// RUN: %clang-cuda -O2 -Wall -Werror --cuda-device-only -S %t.cu -o %t.s

// A helper that gets the array by pointer, in two instantiations.
// CHECK:      {{^}}#pragma unroll{{$}}
// CHECK-NEXT: {{^}}  for (int i = 0; i < N; ++i)
// CHECK-NEXT: {{^}}#pragma unroll{{$}}
// CHECK-NEXT: {{^}}    for (int j = i; j < N; j += 2) {
template <int N> __device__ void mix(float* m) {
  for (int i = 0; i < N; ++i)
    for (int j = i; j < N; j += 2) {
      const int at = i * N + j;
      m[at] += m[i];
    }
}

// The host compiler does not know the pragma. The bound is every caller's constant.
// CHECK:      {{^}}#if defined(__NVCC__) && defined(__CUDA_ARCH__)
// CHECK-NEXT: {{^}}#pragma unroll{{$}}
// CHECK-NEXT: {{^}}#endif
// CHECK-NEXT: {{^}}  for (int k = count - 1;
__host__ __device__ float total(const float* values, int count) {
  float sum = 0;
  for (int k = count - 1; k >= 0; k--) sum += values[k];
  return sum;
}

// CHECK:      {{^}}#ifdef __CUDA_ARCH__
// CHECK-NEXT: {{^}}#pragma unroll{{$}}
// CHECK-NEXT: {{^}}#endif
__host__ __device__ void halve(float (&values)[16]) {
  for (float& each : values) each /= 2;
}

// Clang cannot unroll this in the copy that it keeps, and would warn.
// CHECK:      {{^}}#ifdef __NVCC__
// CHECK-NEXT: {{^}}#pragma unroll{{$}}
__device__ void exchange(float* values, int count) {
  for (int k = 0; k < count; ++k) values[k] = __shfl_xor_sync(~0u, values[k], 1);
}

struct Row {
  float cells[6];
  __device__ float& operator[](int at) { return cells[at]; }
};

#define EACH(t) for (int t = 0; t < 16; ++t)

// CHECK: {{^}}__global__ void arrays
__global__ void arrays(float* p, int n) {
  float small[16], large[64] = {};
  __shared__ float tile[16];
  Row row;
  // CHECK:      {{^}}#pragma unroll{{$}}
  // CHECK-NEXT: {{^}}  EACH(a)
  EACH(a) small[a] = p[a];
  // CHECK:      {{^}}  if (n > 3){{$}}
  // CHECK-NEXT: {{^}}#pragma unroll{{$}}
  // CHECK-NEXT: {{^}}    for (int b = 0; b < 64; ++b)
  if (n > 3) for (int b = 0; b < 64; ++b) large[b] = p[b];
  // CHECK:      {{^}}#pragma unroll{{$}}
  // CHECK-NEXT: {{^}}  for (int c = 0; c < 6;
#pragma unroll 2
  for (int c = 0; c < 6; ++c) row[c] = p[c];
  // Neither shared nor global memory is private.
  // CHECK-NOT: {{^}}#pragma
  for (int d = 0; d < 16; ++d) tile[d] = p[d] + small[0];
  halve(small);
  exchange(small, 16);
  mix<4>(small);
  mix<8>(large);
  p[0] = total(small, 16) + total(large, 64) + row[2] + tile[n];
}

#ifdef ANY_WIDTH
#define WIDTH n
#else
#define WIDTH 8
#endif

// CHECK: {{^}}__global__ void softmax
__global__ void softmax(float* p, int n) {
  float a[8] = {}, sum = 0;
  // No argument of the math can become a constant.
  // CHECK:      {{^}}#pragma unroll{{$}}
  // CHECK-NEXT: {{^}}  for (int i = 0; i < 8;
  for (int i = 0; i < 8; ++i) sum += a[i] = __expf(p[i]);
  sum += __cosf(a[n]);
  Row row;
  // CHECK:      {{^}}#pragma unroll{{$}}
  // CHECK-NEXT: {{^}}  for (int i = 0; i < 6;
  for (int i = 0; i < 6; ++i) row[i] = p[i];
  sum += __sinf(row.cells[1]);
  // Clang would warn where the bound is a variable.
  // CHECK:      {{^}}#ifdef __NVCC__
  // CHECK-NEXT: {{^}}#pragma unroll{{$}}
  for (int i = 0; i < WIDTH; ++i) p[i] = __shfl_xor_sync(~0u, a[i], 1) + __logf(sum);
}
