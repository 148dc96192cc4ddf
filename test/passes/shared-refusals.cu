// RUN: %force shared=arrays %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu

__device__ void fill(int* to, int n) { to[n] = n; }

__global__ void escapes(int* p, int n) {
  int a[4];
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' is used by reference, by address or by type
  fill(a, n);
  p[0] = a[n];
}

__global__ void measured(int* p, int n) {
  int a[4];
  a[n] = p[1];
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' has a use that cannot be redirected
  p[0] = a[n] + sizeof(a);
}

__global__ void index_steps(int* p, int n) {
  int a[4] = {};
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' has a use that cannot be redirected
  a[n++] += p[1];
  p[0] = a[n];
}

__global__ void initialised(int* p, int n) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' has an initialiser other than zero
  int a[2] = {1, p[1]};
  p[0] = a[n];
}

__global__ void folded(int* p, int n) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' may bring a constant to approximate math
  float a[2];
  a[0] = 1.3f;
  a[1] = p[n];
  p[0] = __sinf(a[0]) + a[1];
}

__global__ void debugged(int* p, int n) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' may be used differently in another build
  int a[4];
  a[n] = p[1];
#ifdef DEBUG
  fill(a, 0);
#endif
  p[0] = a[n];
}

// CHECK-DAG: :[[@LINE+1]]: refused: no slot for each thread: the block size of any_size is unknown
__global__ void any_size(int* p, int n) {
  int a[4];
  a[n] = p[1];
  p[0] = a[p[2]];
}

__global__ void too_large(int* p, int n) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' needs more shared memory than the block can spare
  int a[64];
  a[n] = p[1];
  p[0] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+1]]: refused: how much shared memory dynamic uses is not known
__global__ void dynamic(int* p, int n) {
  extern __shared__ int tile[];
  int a[4];
  a[n] = p[1];
  tile[threadIdx.x] = a[p[2]];
}

// CHECK-DAG: :[[@LINE+1]]: refused: it also runs on the host
__host__ __device__ int both_sides(int* p, int n) {
  int a[4];
  a[n] = p[1];
  return a[p[2]];
}

// CHECK-DAG: :[[@LINE+1]]: refused: recursive makes calls that may be recursive
__device__ int descend(int* p, int n) {
  int a[4];
  a[n] = n ? descend(p, n - 1) + descend(p + 1, n - 1) : 0;
  return a[p[2]];
}

__global__ void recursive(int* p, int n) { p[0] = descend(p, n); }

__global__ void leaves_early(int* p, const int* q, int n) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'scale' is uniform, but some threads may not reach a barrier
  if (threadIdx.x >= n) return;
  const int scale = q[0];
  for (int k = 0; k < n; ++k) p[threadIdx.x] += q[k] * q[k + 1] + q[k + 2];
  p[threadIdx.x] *= scale + both_sides(p, n);
}

int main(int n, char**) {
  int* p = nullptr;
  escapes<<<1, 64>>>(p, n);
  measured<<<1, 64>>>(p, n);
  index_steps<<<1, 64>>>(p, n);
  initialised<<<1, 64>>>(p, n);
  folded<<<1, 64>>>(p, n);
  debugged<<<1, 64>>>(p, n);
  any_size<<<1, n>>>(p, n);
  too_large<<<1, 1024>>>(p, n);
  dynamic<<<1, 64, n>>>(p, n);
  recursive<<<1, 64>>>(p, n);
  leaves_early<<<1, 64>>>(p, p, n);
}
