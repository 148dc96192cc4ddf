// Reads an array through a texture, and writes another through a surface.
#include "check.h"

constexpr int Size = 512;

__global__ void filter(cudaTextureObject_t in, cudaSurfaceObject_t out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  const float value = tex2D<float>(in, x + 0.25f, y + 0.75f) + 3 /*offset*/;
  surf2Dwrite(value, out, x * sizeof(float), y);
}

int main() {
  static float pixels[Size * Size];
  for (int i = 0; i < Size * Size; ++i) pixels[i] = i % 97;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc source = {}, target = {};
  source.resType = target.resType = cudaResourceTypeArray;
  CHECK(cudaMallocArray(&source.res.array.array, &format, Size, Size));
  CHECK(cudaMallocArray(&target.res.array.array, &format, Size, Size, cudaArraySurfaceLoadStore));
  const size_t row = Size * sizeof(float);
  CHECK(cudaMemcpy2DToArray(source.res.array.array, 0, 0, pixels, row, row, Size, cudaMemcpyHostToDevice));

  cudaTextureDesc sampling = {};
  sampling.filterMode = cudaFilterModeLinear;
  // A destroyed object leaves a gap among the handles.
  cudaTextureObject_t gone, in;
  cudaSurfaceObject_t out;
  CHECK(cudaCreateTextureObject(&gone, &source, &sampling, nullptr));
  CHECK(cudaCreateSurfaceObject(&out, &target));
  CHECK(cudaCreateTextureObject(&in, &source, &sampling, nullptr));
  CHECK(cudaDestroyTextureObject(gone));
  filter<<<dim3(Size / 128, Size), 128>>>(in, out);
  CHECK(cudaDeviceSynchronize());
}
