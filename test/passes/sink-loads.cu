// RUN: %force sink=loads %s -o %t.cu
// RUN: sed -n '/^__global__/,/^}/p' %t.cu | FileCheck %s
// RUN: %force sink=loads %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: %force sink=assignments %s -o %t.all.cu
// RUN: sed -n '/^__global__/,/^}/p' %t.all.cu | FileCheck %s --check-prefix=ALL

// CHECK-LABEL: void past_stores
// CHECK:      const float scaled = x * 2;
// CHECK-NEXT: const float aliased = other[threadIdx.x];
// CHECK-NEXT: out[0] = x;
// CHECK-NEXT: const float fixed = row[threadIdx.x];
// CHECK-NEXT: out[1] = fixed + aliased + scaled;
// CHECK-NEXT: const float late = in[2];
// CHECK-NEXT: __syncthreads();
__global__ void past_stores(const float* __restrict__ in, const float* other, float* out, float x) {
  const float* row = in + 8;
  const float fixed = row[threadIdx.x];
  const float late = in[2];
  const float scaled = x * 2;
  const float aliased = other[threadIdx.x];
  out[0] = x;
  out[1] = fixed + aliased + scaled;
  __syncthreads();
  out[2] = late;
}

#ifdef IN_PLACE
#define RESTRICT
#else
#define RESTRICT __restrict__
#endif

// CHECK-LABEL: void not_declared_constant
// CHECK-NEXT: const float by_macro
// CHECK-NEXT: const float writable
// CHECK-NEXT: const float indexed
// CHECK-NEXT: out[0] = 1;
__global__ void not_declared_constant(const float* RESTRICT in, float* __restrict__ out, const float* __restrict__ table, int* at) {
  const float by_macro = in[0];
  const float writable = out[0];
  const float indexed = table[at[0]];
  out[0] = 1;
  out[1] = by_macro + writable + indexed;
}

// CHECK-LABEL: void elements
// CHECK:      out[0] = 1;
// CHECK-NEXT: pair[0] = in[0];
// CHECK-NEXT: pair[1] = in[1];
// CHECK-NEXT: out[1] = pair[0] * pair[1];
__global__ void elements(const float* __restrict__ in, float* out) {
  float pair[2];
  pair[0] = in[0];
  pair[1] = in[1];
  out[0] = 1;
  out[1] = pair[0] * pair[1];
}

// A second run must not take the member for the variable that is now below it.
// CHECK-LABEL: void member_namesake
// CHECK-NEXT: out[0] = 1;
// CHECK-NEXT: const float first
// CHECK-NEXT: const float own
// CHECK-NEXT: out[1] = first + own;
// CHECK-NEXT: const float x
__global__ void member_namesake(const float* __restrict__ in, float* out) {
  const float first = in[0];
  const float x = in[1];
  const float own = in[threadIdx.x];
  out[0] = 1;
  out[1] = first + own;
  out[2] = x;
}

// ALL-LABEL: void reused
// ALL:      out[0] = 1;
// ALL-NEXT: t = n * 2;
// ALL-NEXT: u = t + 1;
// ALL-NEXT: t = n * 3;
// ALL-NEXT: out[1] = t;
// ALL-NEXT: out[2] = u;
__global__ void reused(int* out, int n) {
  int t, u;
  t = n * 2;
  u = t + 1;
  t = n * 3;
  out[0] = 1;
  out[1] = t;
  out[2] = u;
}

// ALL-LABEL: void read_after_the_loop
// ALL:      last = k * n;
// ALL-NEXT: if (out[k]) break;
__global__ void read_after_the_loop(int* out, int n) {
  int last = 0;
  for (int k = 0; k < n; ++k) {
    last = k * n;
    if (out[k]) break;
    out[k] = last;
  }
  out[n] = last;
}
