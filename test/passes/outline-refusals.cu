// RUN: %force outline %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu
#include <cmath>

#define DECAY(x) exp(-(x))

// CHECK-DAG: :[[@LINE+1]]: refused: a host compiler may also see it
__host__ __device__ double both_sides(double x) { return exp(x) + exp(-x); }

// CHECK-DAG: :[[@LINE+1]]: refused: pow stays inline: an argument may be a constant
__device__ double powers(double x, double n) { return pow(x, n) + pow(x + 1, n); }

__device__ double imported(double x) {
  using std::log;
  // CHECK-DAG: :[[@LINE+1]]: refused: log stays inline: its name may mean something else
  return log(x) + log(x + 1);
}

__global__ void swapped(double* p, int n) {
  double a = p[0], b = p[1];
  for (int i = 0; i < n; ++i) {
    a = b;
    b = a;
    a = 1.3;
  }
  // CHECK-DAG: :[[@LINE+1]]: refused: exp stays inline: an argument may be a constant
  p[0] = exp(a);
  // CHECK-DAG: :[[@LINE+1]]: refused: log stays inline: an argument may be a constant
  p[1] = log(b) + log(2 * b);
}

__global__ void refused(double* p, int n) {
  double scale = p[0], table[2] = {0.5, 1.5};
  if (n)
    scale = 1.3;
  // CHECK-DAG: :[[@LINE+1]]: refused: exp stays inline: an argument may be a constant
  p[1] = exp(scale) + exp(2 * scale);
  for (int i = 0; i < 2; ++i)
    // CHECK-DAG: :[[@LINE+1]]: refused: sin stays inline: an argument may be a constant
    p[i] += sin(0.1 * i) + sin(table[i]);
  // CHECK-DAG: :[[@LINE+1]]: refused: pow stays inline: an argument is not a plain float or double
  p[2] = pow(p[3], n) + pow(p[4], n);
  // CHECK-DAG: :[[@LINE+1]]: refused: exp stays inline: a macro holds the call
  p[5] = DECAY(p[6]) + DECAY(p[7]);
  p[8] = both_sides(p[9]) + powers(p[10], p[11]) + powers(p[12], 2) + imported(p[13]);
}
