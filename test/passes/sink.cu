// RUN: %force sink %s -o %t.cu
// RUN: sed -n '/^__global__/,/^}/p' %t.cu | FileCheck %s --match-full-lines --strict-whitespace
// RUN: %force sink %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu

//      CHECK:  // A comment holds its statement in place.
// CHECK-NEXT:  const int i = threadIdx.x + n;
// CHECK-NEXT:  float sum = 0;
// CHECK-NEXT:  for (int k = 0; k < n; ++k) sum += sqrtf(in[k]);
// CHECK-NEXT:  const float loaded = in[i];
// CHECK-NEXT:  out[0] = sum;
// CHECK-NEXT:  __syncthreads();
// CHECK-EMPTY:
// CHECK-NEXT:  const float square = x * x; // Goes along.
// CHECK-NEXT:  const float cube = square *
// CHECK-NEXT:                     x;
// CHECK-EMPTY:
// CHECK-NEXT:  // The last step.
// CHECK-NEXT:  out[i] = loaded + cube;
__global__ void moved(const float* in, float* out, float x, int n) {
  // A comment holds its statement in place.
  const int i = threadIdx.x + n;
  const float square = x * x; // Goes along.
  const float loaded = in[i];
  const float cube = square *
                     x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += sqrtf(in[k]);
  out[0] = sum;
  __syncthreads();

  // The last step.
  out[i] = loaded + cube;
}

//      CHECK:  /* Kept. */
// CHECK-NEXT:  const float next = x + 1; // Moved.
// CHECK-NEXT:  out[1] = next;
__global__ void commented(float* out, float x) {
  const float next = x + 1; // Moved.
  out[0] = x;
  /* Kept. */ out[1] = next;
}

//      CHECK:  out[2] = x;
// CHECK-NEXT:  const float half = x / 2;
// CHECK-NEXT:#define LAST 3
__global__ void before_directive(float* out, float x) {
  const float half = x / 2;
  out[2] = x;
#define LAST 3
  out[LAST] = half;
}

//      CHECK:  out[0] = x;
// CHECK-EMPTY:
// CHECK-NEXT:  const float decay = x * 3;
// CHECK-EMPTY:
// CHECK-NEXT:  // The gate.
// CHECK-NEXT:  const float open = x + 1;
// CHECK-NEXT:  const float rate = open * decay;
// CHECK-NEXT:  out[1] = rate;
__global__ void sections(float* out, float x) {
  const float decay = x * 3;
  out[0] = x;

  // The gate.
  const float open = x + 1;
  const float rate = open * decay;
  out[1] = rate;
}
