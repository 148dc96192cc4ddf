// Kernels before and after an edit that keeps every bit. PICK chooses the version.
#include <cuda_fp16.h>
#include <cassert>
#include <cstdio>
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void other_index(int nx, int ny, const double* u, double* out) {
  const int i = I, j = blockIdx.y;
  if (i < 1 || i >= nx - 1 || j >= ny) return;
  const double* row = u + (long)j * nx;
  out[j * nx + i] = PICK(u[j * nx + i - 1] - u[j * nx + i + 1], row[i - 1] - row[i + 1]);
}

__global__ void unrolled(int n, const float* in, float* out) {
  float sum = 0;
  PICK(_Pragma("unroll 1"), _Pragma("unroll 4"))
  for (int k = 0; k < n; ++k) sum += in[I * n + k] * in[k];
  out[I] = sum;
}

__device__ PICK(__forceinline__, __noinline__) double rate(double v) { return exp(v) / log(2 + fabs(v)); }
__global__ void library_out_of_line(const double* v, double* out) { out[I] = rate(v[I]); }

__global__ void divides(const float* a, const int* n, float* out) {
  PICK(, asm volatile("" ::: "memory"));
  out[I] = sqrtf(a[I]) / a[I + 1] + sinf(a[I]);
  PICK(, __builtin_assume(blockDim.x <= 1024));
  out[I + PICK(1024 * n[0], (n[0] << 10))] = n[I] / n[I + 1];
}

__global__ void __launch_bounds__(128) reduces(const int* in, int* total) {
  __shared__ int part[4];
  int x = in[I];
  PICK(_Pragma("unroll 1"), _Pragma("unroll"))
  for (int d = 16; d; d /= 2) x += __shfl_down_sync(~0u, x, d);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = x;
  __syncthreads();
  if (__any_sync(~0u, x > 100) && threadIdx.x == 0) atomicAdd(total, part[0] + part[1] + part[2] + part[3]);
}

__global__ void array_to_shared(int k, const float* in, float* out) {
  __shared__ float slots[4][1024];
  float own[4];
#define A(j) PICK(own[j], slots[j][threadIdx.x])
  for (int j = 0; j < 4; ++j) A(j) = in[4 * I + j];
  out[I] = A(k & 3);
}

template <typename Body> __global__ void for_each(int n, Body body) {
  PICK(_Pragma("unroll 1"), _Pragma("unroll 2"))
  for (int i = I; i < n; i += gridDim.x * blockDim.x) body(i);
}
struct Scale {
  const __half2* in;
  __half2* out;
  __half2 by;
  __device__ void operator()(int i) const { out[i] = __hfma2(in[i], by, by); }
};
template __global__ void for_each(int, Scale);

__global__ void says_where(const int* in, int* out) {
  if (in[I] < 0) printf("%s:%d: %d\n", __FILE__, __LINE__ + PICK(0, 1), in[I]);
  assert(in[I] != 7);
  out[I] = in[I];
}

__device__ int counter = PICK(1, 2);
__global__ void beside_a_changed_variable(float* out) { out[I] = 1; }

// Half of a float is exact as a double, so it does not matter whether it is fused.
__global__ void exact_product(const float* in, double* out) {
  out[I] += PICK(0.5 * in[I], __dmul_rn(0.5, in[I]));
}

// It ends soon only in a large grid.
__global__ void long_stride(const int* in, int* out) {
  PICK(_Pragma("unroll 1"), _Pragma("unroll 2"))
  for (int i = I; i < 4000000; i += gridDim.x * blockDim.x) out[i] = in[i];
}

// The solver must see through the widening of `kind`, and arrays that overlap
// before their pointers are known must not make it a float.
__global__ void rare_kind(const float* in, const int* kinds, float* out) {
  const long long kind = kinds[I];
  float sum = in[I];
  PICK(, asm volatile("" : "+f"(sum)));
  if (kind >= 0) sum += in[kind];
  else if (kind == -77) out[I + 1024] = sum;
  out[I] = sum;
}

// Where the product overflows, the two reach other elements, but C++ rules that out.
__global__ void widened_index(const int* row, int* out) {
  out[PICK(row[I] * 8, row[I] * 8LL) + row[I + 1] % 8] = 1;
}

// Only the edit reads threadIdx.y, so no launch has several threads along it.
__global__ void slot_on_every_axis(float* out) {
  PICK(float kept, __shared__ volatile float slots[1024]; volatile float& kept = slots[threadIdx.x + blockDim.x * threadIdx.y]);
  kept = out[I];
  out[I] = kept + 1;
}

__global__ void adds_a_barrier(int n, const float* in, float* out) {
  PICK(const float scale = in[n], __shared__ volatile float scale; if (threadIdx.x == 0) scale = in[n]; __syncthreads());
  if (I < n) out[I] = in[I] * scale;
}

// With the same PTX and nothing to fuse, a texture is no obstacle.
__global__ void PICK(, __maxnreg__(24)) only_capped(cudaTextureObject_t image, float* out) {
  float kept[30];
  for (int k = 0; k < 30; ++k) kept[k] = out[I + 64 * k];
  *out = texCubemap<float>(image, 0, 1, 2) + 1;
  for (int k = 0; k < 30; ++k) out[I + 32 * k + 1] = kept[29 - k];
}

// The compiler drops the second clamp from one build only.
__global__ void clamped_twice(const double* in, double* out) {
  double least = fmax(in[I] * in[I + 1], 1e-20);
  PICK(, asm volatile("" : "+d"(least)));
  out[I] = in[I + 2] / fmax(least, 1e-20);
}

// Made-up subscripts lead out of the parameter, where machine code reads other values than PTX.
struct Faces {
  int first[3][2];
  const float* weight[3][2];
};
__global__ void subscripts_a_parameter(int axis, int side, const __grid_constant__ Faces faces, const float* in, float* out) {
  const float* weight = faces.weight[axis][side] + faces.first[axis][side];
  const float here = PICK(in[I], __ldg(&in[I]));
  if (axis == 0) out[I] = weight[0] * here - weight[1] * in[I + 1];
  else if (axis == 1) out[I + 4096] = weight[2] * here - weight[3] * in[I + 2];
  else out[I + 8192] = weight[4] * here - weight[5] * in[I + 3];
}

// It ends only if the lock is free, and only one layer of the block asks for it.
__global__ void waits_for_a_lock(int* locks, const float* in, float* out) {
  const int lock = blockIdx.x * blockDim.z + threadIdx.z / 64;
  if (threadIdx.x == 0 && threadIdx.y == 0)
    for (int taken = 0; taken < 8;) taken += atomicCAS(&locks[lock + taken], 0, 1) == 0;
  __syncthreads();
  out[I + 4096 * threadIdx.y] = PICK(in[I], __ldg(&in[I])) + 1;
}

// One block covers the whole of the constant size.
__global__ void smaller_than_a_block(const float* in, float* out) {
  if (I < 10) out[I] = PICK(in[I] - in[I + 1], __ldg(&in[I]) - in[I + 1]);
}

// A constant may be loaded on either side of a store, since no pointer can write it.
__constant__ float weights[4];
__global__ void constant_loaded_later(const float* in, float* first, float* second) {
  float weight;
#define LOAD asm volatile("ld.const.f32 %0, [weights];" : "=f"(weight) :: "memory")
  PICK(LOAD, );
  first[I] = PICK(in[I], __ldg(&in[I])) + weights[1];
  PICK(, LOAD);
  second[I] = weight;
}

// The machine code has a negative offset for the upper half of constant memory.
__constant__ float large[12000];
__global__ void late_constant(const float* in, float* out) {
  out[I] = PICK(in[I], __ldg(&in[I])) * large[11000] - large[9000 + I % 4];
}

// Some are left, always. One build asks whether `left < 1`, and the other whether `left > 0`.
__global__ void right_same_boundary(const float* in, float* out, int n, int rounds) {
  const int left = n - 4 * I;
  if (left <= 0 && 4 * I >= n) return;
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    int some;
    asm volatile(PICK("set.lt.s32.s32 %0, %1, 1; not.b32 %0, %0;", "set.gt.s32.s32 %0, %1, 0;") : "=r"(some) : "r"(left));
    if (some) sum += in[round];
  }
  out[I] = sum;
}
