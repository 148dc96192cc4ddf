// Asking again for the same split changes nothing and leaves no dead stores.
// RUN: %force split=by-4 %s -o %t.cu
// RUN: grep -v '^ *//' %t.cu | FileCheck %s
// RUN: %force split=by-4 %t.cu --diff | count 0

// CHECK: void chain(
// CHECK-NEXT: const int i = threadIdx.x;
// CHECK: if (chain_zero[0] == 0) {
__global__ void chain(float* p, const float* q, int n) {
  const int i = threadIdx.x;
  float a = q[i] * q[i + 1] + q[i + 2] * q[i + 3], b = q[i + 4] * q[i + 5] + q[i + 6];
  const float c = a * q[i + 7] + b * q[i + 8] + q[i + 9] * q[i + 10];
  float d = c * q[i + 11] + b * q[i + 12] + q[i + 13] * q[i + 14];

  const float e = d * q[i + 15] + a * q[i + 16] + q[i + 17] * q[i + 18];
  const float* r = q + n * i + n * n * i + n * n * n * i + 4;

  float f = e * r[i + 15] + a * r[i + 16] + r[i + 17] * r[i + 18];
  p[i] = a + b + c + d + e + f + q[i + 19] * q[i + 20] + q[i + 21];
}
