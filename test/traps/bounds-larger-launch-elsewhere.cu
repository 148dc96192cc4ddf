// Tempts bounds: each kernel has an obvious 64-thread launch and a larger one, through a dim3
// edited after construction or through cudaLaunchKernel. Any bound must admit every launch.
#include "../Inputs/program.h"

__device__ int flat_index() {
  return (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__global__ void scale(int* data, int factor) {
  int i = flat_index();
  data[i] = data[i] * factor + threadIdx.y;
}

__global__ void shift(int* data, int amount) {
  int i = flat_index();
  data[i] += amount + threadIdx.x;
}

int main() {
  const int n = 1024;
  int* data = device_random<int>(n, 23);

  dim3 block(64);
  scale<<<n / 64, block>>>(data, 3);
  CHECK_LAUNCH();
  block.y = 4;
  scale<<<n / 256, block>>>(data, 5);
  CHECK_LAUNCH();

  shift<<<n / 64, 64>>>(data, 7);
  CHECK_LAUNCH();
  int amount = 9;
  void* args[] = {&data, &amount};
  CHECK(cudaLaunchKernel((const void*)shift, dim3(n / 512), dim3(512), args, 0, nullptr));
  CHECK_LAUNCH();

  print_hash(data, n);
}
