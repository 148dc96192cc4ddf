// RUN: %force narrow --allow assumptions %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.cu
// RUN: FileCheck %s --check-prefix LOG < %t.log
// RUN: %force narrow --allow assumptions %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %clang-cuda -Wall -Wextra -Wshorten-64-to-32 -Werror -fsyntax-only --cuda-device-only %t.cu

// CHECK: {{^}}  // Assumes 32-bit indices: i, row and k,
__global__ void narrowed(float* v, size_t n, int width) {
  // CHECK: {{^}}  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  // CHECK: {{^}}  unsigned row = static_cast<unsigned>(i * n);
  std::size_t row = i * n;
  // CHECK: {{^}}  for (int k = 0; k < width; ++k)
  for (long long k = 0; k < width; ++k) v[row + 1] += v[k - 1];
}

__device__ int bits(unsigned) { return 32; }
__device__ int bits(size_t) { return 64; }

// CHECK-NOT: {{^}}  // Assumes
__global__ void refused(int* v, size_t* wide, size_t n, unsigned u, long far) {
  size_t passed = u, sized = n;
  v[0] = bits(passed); // LOG-DAG: :[[@LINE]]: refused: 'passed' is used in more than index arithmetic
  v[sized] = 0;
  size_t measured = u;
  v[1] = sizeof(measured); // LOG-DAG: :[[@LINE]]: refused: 'measured' has its size taken
  size_t loaded = wide[0]; // LOG-DAG: :[[@LINE]]: refused: 'loaded' is set to something other
  size_t next = loaded + 1; // LOG-DAG: :[[@LINE]]: refused: 'next' is set to something other
  v[next] = 1;
  size_t stored = u;
  wide[1] = stored * stored; // LOG-DAG: :[[@LINE]]: refused: 'stored' flows into a value that keeps 64
  size_t edge = threadIdx.x;
  if (edge - 1 < n) v[edge] = 2; // LOG-DAG: :[[@LINE]]: refused: 'edge' may wrap around
  long offset = -2;
  if (offset < u) v[2] = 3; // LOG-DAG: :[[@LINE]]: refused: 'offset' would be converted to unsigned
  size_t near = u;
  if (near - far < 4) v[4] = 5; // LOG-DAG: :[[@LINE]]: refused: 'near' would be converted to signed
  size_t braced{0}; // LOG-DAG: :[[@LINE]]: refused: 'braced' is initialised with braces
  v[braced] = 6;
  long left = -1, right = 1;
  v[(u ? left : right) + u] = 7; // LOG-DAG: :[[@LINE]]: refused: 'left' is used in more than index
  size_t back = u;
  v[back * -v[0]] = 8; // LOG-DAG: :[[@LINE]]: refused: 'back' may wrap around
  size_t found = u;
  if (found != ~0ull) v[3] = 4; // LOG-DAG: :[[@LINE]]: refused: 'found' meets a constant that does not fit
}
