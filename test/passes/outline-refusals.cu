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

__global__ void swapped(double* p, const double* in, int n) {
  double a = in[0], b = in[1];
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

__global__ void refused(double* p, const double* in, int n) {
  double scale = in[0], table[2] = {0.5, 1.5};
  if (n)
    scale = 1.3;
  // CHECK-DAG: :[[@LINE+1]]: refused: exp stays inline: an argument may be a constant
  p[1] = exp(scale) + exp(2 * scale);
  for (int i = 0; i < 2; ++i)
    // CHECK-DAG: :[[@LINE+1]]: refused: sin stays inline: an argument may be a constant
    p[i] += sin(0.1 * i) + sin(table[i]);
  // CHECK-DAG: :[[@LINE+1]]: refused: pow stays inline: an argument is not a plain float or double
  p[2] = pow(in[3], n) + pow(in[4], n);
  // CHECK-DAG: :[[@LINE+1]]: refused: exp stays inline: a macro holds the call
  p[5] = DECAY(in[6]) + DECAY(in[7]);
  p[8] = both_sides(in[9]) + powers(in[10], in[11]) + powers(in[12], 2) + imported(in[13]);
}

__device__ void reset(double* cell) { cell[0] = 1.3; }

// CHECK-DAG: :[[@LINE+1]]: refused: exp stays inline: an argument may be a constant
__device__ double pointed_to(double x) { return exp(x) + exp(-x); }

#ifdef FIXED
#define RATE 1.3
#else
#define RATE r[0]
#endif

__global__ void seen_through(double* p, double* q, const double* r) {
  __shared__ double s[2];
  s[0] = 1.3;
  reset(p + 1);
  // CHECK-DAG: :[[@LINE+2]]: refused: exp stays inline: an argument may be a constant
  // CHECK-DAG: :[[@LINE+1]]: refused: log stays inline: an argument may be a constant
  q[0] = exp(p[1]) + log(s[0]);
  double x = r[1];
#ifdef FIXED
  x = 1.3;
#endif
  // CHECK-DAG: :[[@LINE+2]]: refused: sin stays inline: an argument may be a constant
  // CHECK-DAG: :[[@LINE+1]]: refused: cos stays inline: an argument may be a constant
  q[1] = sin(x) + cos(RATE);
  double (*const chosen)(double) = pointed_to;
  q[2] = pointed_to(r[2]) + chosen(1.3);
}
