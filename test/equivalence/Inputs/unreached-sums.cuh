// No input is found for these sums, and the cap leaves the PTX as it was. PICK chooses the version.
#define CAPPED __global__ void PICK(, __maxnreg__(24))

// Needs more registers than the cap allows, so that the machine code differs.
__device__ __forceinline__ bool isRare(const unsigned long long* __restrict__ keys) {
  unsigned long long held[16], x = 0;
  for (int k = 0; k < 16; ++k) x += held[k] = keys[threadIdx.x + 256 * k];
  for (int k = 0; k < 16; ++k) x = (x ^ x >> 29 ^ held[k]) * 0xbf58476d1ce4e5b9ULL;
  return x == 0x123456789abcdefULL;
}

CAPPED one_product(const unsigned long long* __restrict__ keys, const float* in, float* out) {
  if (isRare(keys)) out[0] = in[0] * in[1] - in[2];
}

CAPPED two_products(const unsigned long long* __restrict__ keys, const double* in, double* out) {
  if (isRare(keys)) out[0] = in[0] * in[1] - in[2] * in[3];
}

// The stored product keeps its multiply whether or not the sum takes it in.
CAPPED one_stored_product(const unsigned long long* __restrict__ keys, const float* in, float* out) {
  if (!isRare(keys)) return;
  const float left = in[0] * in[1], right = in[2] * in[3];
  out[0] = left - right;
  out[1] = right;
}
