// Kernels before and after a wrong edit. PICK chooses the version.
#include <cstdio>
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void wrong_index(int n, const float* in, float* out) {
  if (I < n) out[I] = in[I + PICK(1, 2)];
}

__global__ void wrong_constant(const double* in, double* out) { out[I] = in[I] * PICK(0.3, 0.31); }

__global__ void wrong_bound(int n, const float* in, float* out) {
  if (PICK(I < n, I <= n)) out[I] = in[I];
}

__global__ void wrong_threshold(const float* in, float* out) {
  out[I] = in[I] > PICK(1.25f, 1.2501f) ? 1.0f : 2.0f;
}

__global__ void wrong_strictness(const float* in, float* out) {
  if (PICK(in[I] < 0.75f, in[I] <= 0.75f)) out[I] = 1;
}

// The edge shows only in a thread that is inside the other two ranges.
__global__ void wrong_edge(int n, const float* in, float* out) {
  const int i = I, j = blockIdx.y * blockDim.y + threadIdx.y, k = blockIdx.z * blockDim.z + threadIdx.z;
  if (i >= 4 && j >= 4 && k >= 4 && i <= n - 5 && j <= n - PICK(5, 4) && k <= n - 5)
    out[(k * 300 + j) * 300 + i] = in[i];
}

// Block 0 does not show it, and the guard lets no other through for a small n.
__global__ void wrong_block_stride(int n, float* out) {
  const int row = blockIdx.y * 4096 + threadIdx.x;
  if (row < n) out[blockIdx.y * PICK(4096, 4097) + threadIdx.x] = row;
}

__global__ void wrong_in_rare_code(int mode, const int* flags, float* out) {
  out[I] = 1;
  if (mode == 12345 && (flags[I] & 0x700) == 0x500) out[I] = PICK(2, 3);
}

__global__ void wrong_late_in_loop(int n, const int* in, int* out) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += k == 100 ? PICK(in[k], -in[k]) : in[k] / 3;
  out[I] = sum;
}

struct Grid { int nx, ny; const double* cells; };
struct Domain { const Grid* grid; double scale; double* out; };
__global__ void wrong_behind_pointers(Domain d) {
  if (I < d.grid->nx * d.grid->ny) d.out[I] = d.scale * d.grid->cells[I % d.grid->PICK(nx, ny)];
}

__global__ void dropped_store(float* a, float* b) {
  a[I] = 1;
  PICK(b[I] = 2, );
}

// Its threads run in an order that hides the mistake from the values.
__global__ void __launch_bounds__(64) dropped_barrier(const float* in, float* out) {
  __shared__ float first;
  if (threadIdx.x == 0) first = in[blockIdx.x];
  PICK(__syncthreads(), );
  out[I] = *(volatile float*)&first + *(float*)&first;
}

__global__ void never_set(int n, const float* in, float* out) {
  float a[8];
  for (int k = 0; k < PICK(8, 7); ++k) a[k] = 0;
  a[n & 3] = in[I];
  out[I] = a[I & 7];
}

__global__ void __launch_bounds__(32) outside_array(const float* in, float* out) {
  __shared__ float tile[PICK(32, 31)];
  tile[threadIdx.x] = in[I];
  __syncthreads();
  out[I] = tile[31 - threadIdx.x];
}

__global__ void load_moved_past_store(float* a, const float* b, float* out) {
  PICK(const float x = b[I]; a[I] = 7, a[I] = 7; const float x = b[I]);
  out[I] = x;
}

__global__ void __launch_bounds__(64) wrong_shuffle(const int* in, int* out) {
  out[I] = __shfl_down_sync(~0u, in[I], PICK(1, 2));
}

__global__ void wrong_atomic(const float* in, float* sum) { atomicAdd(sum, PICK(in[I], -in[I])); }

__device__ __noinline__ float half_of(float x) { return x * PICK(0.5f, 0.25f); }
__global__ void wrong_in_callee(const float* in, float* out) { out[I] = half_of(in[I]); }

__device__ float table[4] = {1, 2, 3, PICK(4, 5)};
__global__ void wrong_table(float* out) { out[I] = table[I & 3]; }

__global__ void wrong_message(int n) { printf("%d\n", PICK(n, n + 1)); }

// The constant is what the compiler would make of it.
__global__ void folded_approximation(float* out) {
  float x = 3.0f, y = 1.0f / 3.0f;
  PICK(asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x + table[0] - 1)), (void)x);
  out[I] = y;
}

__global__ void wrong_in_high_bits(const unsigned* in, const int* table, int* out) {
  out[I] = table[in[I] >> PICK(24, 23) & 0xff];
}

// The term is zero unless the input is large.
__global__ void wrong_when_hot(const double* t, double* out) {
  out[I] = exp(-1e5 / t[I]) * t[I + PICK(1, 2)];
}

__global__ void wrong_clamp(const double* in, double* out) {
  out[I] = fmax(in[I] * in[I + 1], PICK(1e-3, 2e-3));
}

__global__ void wrong_in_a_second_block(const float* in, float* out) {
  const int i = PICK(I, threadIdx.x);
  if (i < 10) out[i] = in[i] + 1;
}

// Where the terms cancel, one gives -0 and the other +0.
__global__ void wrong_sign_of_zero(const double* in, double* out) {
  out[I] = PICK(-__dadd_rn(in[I], in[I + 1]), __dsub_rn(-in[I], in[I + 1]));
}

// Only the lock may be made zero, or both builds would read the same row.
__global__ void wrong_behind_a_lock(int* locks, const int* rows, const float* in, float* out) {
  if (threadIdx.x == 0)
    for (int taken = 0; taken < 8;) taken += atomicCAS(&locks[8 * blockIdx.x + taken], 0, 1) == 0;
  __syncthreads();
  out[I] = in[rows[I + PICK(0, 1)]];
}
