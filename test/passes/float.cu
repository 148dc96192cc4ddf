// RUN: %force float --allow rounding %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force float --allow rounding %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// RUN: nvcc -arch=sm_75 -Werror all-warnings -ptx %t.cu -o - | FileCheck %s --check-prefix PTX

#define PI 3.14159265358979

// PTX:     .entry _Z8narrowed
// PTX-NOT: .f64
// PTX:     ret;
__global__ void narrowed(float* v, float x, int i) {
  // CHECK: {{^}}  float y = 0.5f * expf(x / 3.0f) + i;
  float y = 0.5 * std::exp(x / 3.0) + i;
  // CHECK: {{^}}  y *= 0.1f;
  y *= 0.1;
  // CHECK: {{^}}  v[0] = sqrtf(2 * float(PI) * y);
  v[0] = sqrtf(2 * PI * y);
  // CHECK: {{^}}  v[1] = 1.0f / ((x - 0.25f) * (x - 0.25f)) + y * y * y;
  v[1] = 1.0 / pow(x - 0.25, 2) + pow(y, 3);
  // CHECK: {{^}}  v[2] = sqrt(x * x + y * y) + (x * 0.5f) * (x * 0.5f);
  v[2] = sqrt(pow(x, 2) + pow(y, 2)) + powf(x * 0.5, 2);
}
