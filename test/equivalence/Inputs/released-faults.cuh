// Kernels before and after a wrong patch of version 0.1.0. PICK chooses the version.
#include <cub/util_ptx.cuh>
#define I (int)threadIdx.x
#define GUARDED(k, ...) if (split_zero[k] == 0) { __VA_ARGS__; }
#define ONE_SLOT(type, name, value) __shared__ volatile type name; if (threadIdx.x + threadIdx.y == 0) name = value; __syncthreads()
// All zeros, unknown to the compiler, so that no guarded group holds registers
static __constant__ int split_zero[2];

__device__ constexpr int steps() { return __builtin_is_constant_evaluated() ? 2 : 5; }
__global__ void const_evaluates_early(const float* in, float* out) {
  PICK(int, const int) n = steps();
  out[I] = in[n];
}

__global__ void hoist_shares_a_counter(float* out, unsigned a, unsigned b) {
  const unsigned first = __COUNTER__ * a * b;
  out[I] = first;
  out[I + 1024] = PICK(__COUNTER__ * a * b, first);
}

__device__ int widen(long) { return 1; }
__device__ int widen(int&) { return 2; }
__global__ void remat_drops_const(const float* in, float* out) {
  PICK(const int i = I, int i = I; asm volatile("" : "+r"(i)));
  out[i] = widen(i) + in[i];
}

__global__ void unroll_folds_a_root(float* out, const float* in) {
  float v[4];
  PICK(_Pragma("unroll 1"), _Pragma("unroll"))
  for (int k = 0; k < 4; ++k) v[k] = in[k] * sqrtf(k + 5.0f);
  for (int k = 0; k < 4; ++k) out[k] = v[k];
}

struct Vec { float x, y; };
__device__ Vec operator/(float s, Vec v) { return {s / v.x, s / v.y}; }
__device__ float operator*(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
__global__ void shared_regroups_a_division(const float* in, float* out) {
  const Vec u = {in[I], in[I + 1]}, v = {in[I + 2], in[I + 3]};
  PICK(float s, __shared__ float slots[1024]; volatile float& s = slots[I]);
  s = in[I + 4];
  PICK(s /= u * v, s = s / u * v);
  out[I] = s;
}

__device__ double clip(double v) { return v > 5 ? 5 : v; }
__device__ float clip(volatile float& v) { return v; }
__global__ void shared_changes_an_overload(const float* in, float* out) {
  PICK(const float a, __shared__ float slots[1024]; volatile float& a = slots[I]; a) = in[I] * in[I + 1];
  out[I] = clip(a);
}

__global__ void shared_writer_has_left(const float* in, float* out, int stride) {
  if (I == 0) asm volatile("ret;");
  PICK(const float c = in[stride], ONE_SLOT(float, c, in[stride]));
  out[I] = in[I] + c;
}

__global__ void shared_thread_number(const double* in, double* out) {
  PICK(const int tid = cub::RowMajorTid(16, 16, 1), ONE_SLOT(int, tid, cub::RowMajorTid(16, 16, 1)));
  out[tid] = in[I] * (tid + 0.5);
}

struct Filter {
  float w;
  __device__ void apply(const float* in, float* out) const {
    PICK(out[I] = w * in[I]; float w = in[I + 1], float w = 0; GUARDED(0, out[I] = w * in[I]; w = in[I + 1]));
    out[I + 1024] = w * in[I + 2];
  }
};
__global__ void split_hides_a_member(Filter f, const float* in, float* out) { f.apply(in, out); }

__device__ double limit(double v) { return v > 50 ? 50 : v; }
__device__ float limit(float& v) { return v > 50 ? v - 50 : 0; }
__global__ void split_changes_an_overload(const float* in, float* out) {
  PICK(const float a = in[I], float a = 0; GUARDED(0, a = in[I]));
  out[I] = limit(a);
}

__global__ void split_assigns_for_an_initialiser(const float* in, float* out) {
#if PICK(1, 0)
  float2 range = {in[I], range.x + in[I + 1]};
#else
  float2 range = {};
  GUARDED(0, range = {in[I], range.x + in[I + 1]});
#endif
  out[I] = range.y;
}
