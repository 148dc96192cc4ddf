// Inputs/recording holds a launch of this kernel, in format version 1.
__global__ void fill(int* out, int value) { out[threadIdx.x] = value; }

int main() {
  int* out;
  cudaMalloc(&out, 32 * sizeof(int));
  fill<<<1, 32>>>(out, 7);
  return cudaDeviceSynchronize();
}
