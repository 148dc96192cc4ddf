// RUN: %force unroll %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu

#define CLEAR(a) do { for (int z = 0; z < 8; ++z) a[z] = 0; } while (0)
#ifdef TUNED
#define HINT _Pragma("unroll 4")
#else
#define HINT
#endif
constexpr int kFactor = 2;

__global__ void refused(float* p, int n) {
  float a[8], large[1024];
  // CHECK-DAG: :[[@LINE+1]]: refused: a macro leaves no room for a pragma
  CLEAR(a);
  // CHECK-DAG: :[[@LINE+1]]: refused: this loop indexes a private array, but its trip count is not
  for (int i = 0; i < n; ++i) a[i] += p[i];
  // CHECK-DAG: :[[@LINE+1]]: refused: this loop indexes a private array, but its trip count is not
  for (int i = 0; i < 8; ++i) i += a[i] > 0;
  // CHECK-DAG: :[[@LINE+1]]: refused: this loop is too long
  for (int i = 0; i < 1024; ++i) large[i] = p[i];
  // CHECK-DAG: :[[@LINE+1]]: refused: a macro or an attribute before this loop may be a pragma
  HINT for (int i = 0; i < 8; ++i) a[i] += p[i];
  // CHECK-DAG: :[[@LINE+1]]: refused: a macro or an attribute before this loop may be a pragma
  _Pragma("unroll 2") for (int i = 0; i < 8; ++i) a[i] *= p[i];
  // CHECK-DAG: :[[@LINE+1]]: refused: this loop has statements before and after it
  ++n; for (int i = 0; i < 8; ++i) a[i] += n; --n;
  // CHECK-DAG: :[[@LINE+4]]: refused: this loop has another pragma, or one behind an #if
#ifdef TUNED
#pragma unroll 4
#endif
  for (int i = 0; i < 8; ++i) a[i] -= p[i];
  // CHECK-DAG: :[[@LINE+2]]: refused: this loop's unroll factor is not a plain number
#pragma unroll kFactor
  for (int i = 0; i < 8; ++i) a[i] /= p[i];
  // CHECK-DAG: :[[@LINE+2]]: refused: a comment explains this loop's unroll factor
#pragma unroll 1 // The instruction cache is full.
  for (int i = 0; i < 8; ++i) p[i] = a[i] + large[n];
}

__device__ float wave(float phase) { return __sinf(phase); }

// The compiler would compute these itself, and more exactly than the GPU.
__global__ void folded(float* p, int n) {
  float a[8], steps[8], angle = 0.3f;
  // CHECK-DAG: :[[@LINE+1]]: refused: unrolling may decide whether approximate math gets a constant
  for (int i = 0; i < 8; ++i) a[i] = __expf(-0.1f * i);
  // CHECK-DAG: :[[@LINE+1]]: refused: unrolling may decide
  for (int i = 0; i < 8; ++i) a[i] += wave(p[i]) + wave(angle += angle);
  // CHECK-DAG: :[[@LINE+1]]: refused: unrolling may decide
  for (int i = 0; i < 8; ++i) steps[i] = 1.3f;
  p[0] = a[n] + rsqrtf(steps[2]);
}
