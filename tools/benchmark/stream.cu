// The kernel of replay_accuracy.py. The argument is the size of each of its two
// buffers in MiB. The input hardly compresses, and the host holds little of it.
#include <cstdlib>
#include <random>
#include <vector>

__global__ void relax(const float* in, float* out) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  float value = in[i];
  for (int step = 0; step < 190; ++step) value = value * 0.999f + 0.001f;
  out[i] = value;
}

int main(int, char** argv) {
  const size_t mebibytes = std::atoi(argv[1]);
  float *in, *out;
  cudaMalloc(&in, mebibytes << 20);
  cudaMalloc(&out, mebibytes << 20);
  std::minstd_rand random;
  std::vector<float> part(1 << 18);
  for (size_t done = 0; done < mebibytes; ++done) {
    for (float& value : part) value = random() * 0x1p-31f;
    cudaMemcpy(in + done * part.size(), part.data(), 1 << 20, cudaMemcpyHostToDevice);
  }
  cudaMemset(out, 0, mebibytes << 20);
  relax<<<mebibytes * part.size() / 256, 256>>>(in, out);
  return cudaDeviceSynchronize();
}
