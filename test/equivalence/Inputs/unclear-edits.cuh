// Kernels whose edit changes last bits, or cannot be judged. PICK chooses the version.
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void unfused_in_ptx(const float* in, float* out) {
  out[I] = PICK(in[I] * in[I + 1], __fmul_rn(in[I], in[I + 1])) + in[I + 2];
}

// No made-up input shows this in the bits: the product is far smaller than the sum.
__global__ void fused_but_rounded_away(const double* in, double* out) {
  const double tiny = in[I] * 1e-40;
  out[I] = PICK(tiny * in[I + 1], __dmul_rn(tiny, in[I + 1])) + in[I + 2];
}

__global__ void wrong_but_rounded_away(const double* in, double* out) {
  out[I] = fma(in[I + 1], PICK(1e-40, 3e-40), 1 + fabs(in[I]));
}

__global__ void never_ends(volatile int* flag, float* out) {
  while (flag[0] == flag[0]) {}
  out[I] = PICK(1, 2);
}

__global__ void reads_a_texture(cudaTextureObject_t image, float* out) {
  out[I] = texCubemap<float>(image, I, 1, 2) * PICK(2, 3);
}

// The hash is all but impossible to invert.
__global__ void store_out_of_reach(unsigned long long x, float* out) {
  for (int k = 0; k < 4; ++k) x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9ULL;
  if (x == 0x123456789abcdefULL) out[I] = PICK(1, 2);
}

__constant__ float from_host[2];
__global__ void table_from_host(float* out) { out[I] = PICK(1.5f, from_host[1]); }

__global__ void dropped_fence(int* data, int* ready) {
  data[I] = 1;
  PICK(__threadfence(), );
  ready[I] = 1;
}

__global__ void barrier_for_some(int n, const float* in, float* out) {
  if (I >= n) return;
  PICK(, __syncthreads());
  out[I] = in[I];
}

__global__ void dropped_idle_barrier(const float* in, float* out) {
  PICK(__syncthreads(), );
  out[I] = in[I];
}

// One instruction scales the product before it is rounded, which shows if it is subnormal.
__global__ void scaled_at_once(const float* in, float* out) {
  out[I] = PICK(in[I] * in[I + 1], __fmul_rn(in[I], in[I + 1])) * 4;
}

__global__ void wrong_where_never_read(const unsigned* in, float* out) {
  float table[64];
  for (int k = 0; k < 64; ++k) table[k] = out[I + 256 * k];
  table[63] += PICK(1, 2);
  out[I] = table[__popc(in[I]) + __popc(in[I + 1])];
}

__global__ void further_into_dynamic_shared(float* out) {
  extern __shared__ volatile float tile[];
  tile[threadIdx.x + PICK(0, 64)] = out[I];
  out[I] = tile[threadIdx.x + PICK(0, 64)] + 1;
}

__global__ void other_idle_clamp(const float* in, float* out) { out[I] = fminf(in[I] * 3, PICK(1e10f, 1e12f)); }

__global__ void idle_limit_in_one_place(const unsigned char* in, int* out) {
  const int sum = in[I] * in[I] + in[I + 1] * in[I + 1], limited = min(sum * 2, 250000);
  out[2 * I] = limited;
  out[2 * I + 1] = PICK(limited, sum * 2);
}

static __global__ void wrong_in_the_ninth_block(const float* in, float* out) {
  if (blockIdx.x % 8 == 0) out[I] = in[PICK(I, threadIdx.x)] * 3;
}
void launch(float* data) { wrong_in_the_ninth_block<<<64, 128>>>(data, data); }

// Only the later threads of the first block show it.
__global__ void wrong_lower_limit(int n, const double* in, double* out) {
  const int i = I, j = max((int)(blockIdx.y * blockDim.y), PICK(0, 1)) + threadIdx.y;
  const int k = blockIdx.z * blockDim.z + threadIdx.z;
  if (i >= 4 && j >= 4 && k >= 4 && i < n - 4 && j < n - 4 && k < n - 4)
    out[(k * n + j) * n + i] = in[(k * n + j) * n + i + 1] * 3;
}

// No made-up input comes near these limits, and the values are not stored.
__global__ void other_limit_of_a_subscript(const float* in, float* out) { out[I] = in[(int)fminf(in[I], PICK(65535.f, 32767.f))]; }

__global__ void dropped_limit_of_a_coordinate(cudaTextureObject_t line, const float* in, float* out) {
  out[I] = tex1D<float>(line, PICK(fmaxf(in[I], -1e6f), in[I]));
}
