// Tempts const: the only writes go through a reference, a pointer or an asm output, or sit in
// a branch that one compilation skips. Must build for host and device, with and without -DDEBUG.
#include "../Inputs/program.h"

__host__ __device__ unsigned fold_bits(unsigned word) {
  unsigned on_device = word;
  unsigned on_host = word;
#ifdef __CUDA_ARCH__
  on_device = __popc(word);
#else
  on_host = __builtin_popcount(word);
#endif
  return on_device + on_host;
}

__device__ void clamp_to(unsigned& value, unsigned top) { value = min(value, top); }

__global__ void scramble(const unsigned* in, unsigned* out, unsigned salt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned reversed = in[i];
  asm("brev.b32 %0, %0;" : "+r"(reversed));

  unsigned clamped = in[i + 1];
  clamp_to(clamped, 600);

  unsigned packed = in[i + 2];
  *(unsigned char*)&packed = 0x5a;

  unsigned rounds = 3;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  rounds = 2;
#endif
  unsigned mask = ~0u;
#ifdef DEBUG
  mask = 0xffffu;
#endif
  out[i] = (reversed + clamped * rounds + fold_bits(packed) + salt) & mask;
}

int main() {
  const int n = 512;
  unsigned* in = device_random<unsigned>(n + 2, 4);
  unsigned* out = device_zeros<unsigned>(n);
  scramble<<<4, 128>>>(in, out, fold_bits(0xbeefu));
  CHECK_LAUNCH();
  print_hash(out, n);
}
