// RUN: %force reassociate=fine --allow rounding %s -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: %force reassociate=fine --allow rounding %t.cu -o %t.again.cu
// RUN: diff %t.cu %t.again.cu
// The values are small integers, so that no order of the sums rounds.
// RUN: %cpu-run %t.cu | FileCheck %s --check-prefix VALUE
// VALUE: {{^}}-168 4000000000000{{$}}
#include <cstdio>

__global__ void stencil(const double* u, double* out, int n, int big) {
  // CHECK:      {{^}}  double out_sum = 2 * u[0];
  // CHECK-NEXT: {{^}}  out_sum -= u[8] * (n / 2) * u[0];
  // CHECK-NEXT: {{^}}  out_sum += u[8] * (n / 2) * u[1];
  // CHECK-NEXT: {{^}}  out_sum += 2 * u[1];
  // CHECK:      {{^}}  out[0] = out_sum;
  out[0] = 2 * (u[0] + u[1] + u[2] + u[3] + u[4] + u[5] + u[6] + u[7]) -
           u[8] * (n / 2) * (u[0] - (u[1] - u[2]) + u[3] + u[4] + u[5] + u[6] + u[7]);
  // Two integer factors must not be multiplied as integers.
  // CHECK: {{^}}  double out_sum_2 = u[0] * big * big;
  out[1] = big * (big * u[0] + u[1] - u[1] + u[2] - u[2] + u[3] - u[3] + u[4] - u[4] +
                  u[5] - u[5] + (u[6] - u[6]));
}

int main() {
  double* u;
  cudaMallocManaged(&u, 11 * sizeof(double));
  for (int i = 0; i < 9; ++i) u[i] = i + 1;
  u[8] = 7.5;
  stencil<<<1, 1>>>(u, u + 9, 3, 2000000);
  cudaDeviceSynchronize();
  printf("%.0f %.0f\n", u[9], u[10]);
  cudaFree(u);
}
