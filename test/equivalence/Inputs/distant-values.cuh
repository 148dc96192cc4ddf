// Tests that agree on small values. The wrong ones also hold for a few distant values.
#define I (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name, Element, value, test)                    \
  __global__ void name(const Element* in, float* out, int n) { \
    const auto q = value;                                     \
    out[I] = (test) ? 1.f : 0.f;                              \
  }

KERNEL(wrong_short, int, in[I], PICK(q, (short)q) == 3)
KERNEL(wrong_short_of_sum, int, in[I] * 4 + 3, PICK(q, (short)q) == 3)
KERNEL(wrong_short_of_float, float, int(in[I] * 4), PICK(q, (short)q) == 3)
KERNEL(wrong_short_of_double, double, int(in[I] * 4), PICK(q, (short)q) == 3)
KERNEL(wrong_int_of_long, long, in[I], PICK(q, (int)q) == 3)
KERNEL(wrong_int_of_wide_double, double, long(in[I] * 4), PICK(q, (int)q) == 3)
KERNEL(wrong_mask, int, in[I], (PICK(q, q & 0xffffff)) != 3)
KERNEL(wrong_one_bit, int, in[I], (PICK(q, q & ~0x100000)) == 3)
KERNEL(wrong_remainder, int, in[I], PICK(q, q % 1000003) == 3)
KERNEL(wrong_magnitude, int, in[I], PICK(q, abs(q)) == 3)
KERNEL(wrong_range, int, in[I], PICK((unsigned)q, (unsigned short)q) < 3)
KERNEL(wrong_pair, int, in[I], PICK(q == n, (short)q == (short)n))
KERNEL(wrong_parameter, int, n, PICK(q, (short)q) == 3)
KERNEL(wrong_thread, int, I, (PICK(q, q & 0xfffff)) == 3)
KERNEL(wrong_widened, int, in[I], PICK((short)q, q) == 3)
KERNEL(wrong_narrower, int, in[I], (q & PICK(0xfffffff, 0xffffff)) == 3)
KERNEL(wrong_top_bit, int, in[I], (PICK(q, q & 0x7fffffff)) == 3)
KERNEL(wrong_top_bit_of_long, long, in[I], (PICK(q & 0x7fffffffffffffffL, q)) == 3)
KERNEL(wrong_shuffled, int, __shfl_xor_sync(~0u, in[I], 1), PICK(q, (short)q) == 3)

__global__ void wrong_shared(const int* in, int* out) {
  __shared__ PICK(int, short) kinds[1024];
  kinds[threadIdx.x] = in[I];
  __syncthreads();
  out[I] = kinds[threadIdx.x ^ 1] == 3;
}

__global__ void wrong_as_subscript(const int* kind, const float* in, float* out) {
  const int q = kind[I];
  if (PICK(q, (short)q) == 3) out[I] = in[q];
}

__global__ void wrong_in_loop(const int* in, int* out, int n) {
  int count = 0;
  for (int k = 0; k < n; ++k) count += PICK(in[I * n + k], (short)in[I * n + k]) == 7;
  out[I] = count;
}

KERNEL(right_mask, int, in[I], (PICK((short)q == 3, (q & 0xffff) == 3)) != (n & 1))
KERNEL(right_remainder, unsigned, in[I], PICK(q % 1000, q - q / 1000 * 1000) == 3)
KERNEL(right_widened, int, in[I], PICK(q == n, (long)q - n == 0))
KERNEL(right_magnitude, int, in[I], PICK(abs(q) == 3, q == 3 || q == -3))
KERNEL(right_rounded, float, in[I] * 4, PICK(int(q), int(truncf(q))) == 3)

// nvcc simplifies each original as if its product could not overflow. The builds disagree where a product does, and
// the PTX does not show whether the source's did.
__device__ int hidden(int value) {
  asm("" : "+r"(value));
  return value;
}
KERNEL(unclear_hidden_product, int, in[I], PICK(q * 4, hidden(q * 4)) == 12)
KERNEL(unclear_square, int, in[I], in[I + 1] == 3 && PICK(q * q / 4, hidden(q * q) / 4) > n)
KERNEL(unclear_short_product, int, in[I + 1] * 1000, PICK(q, (short)q) == 3000)
