// A constant reaches approximate math through code that is not traced. In
// shared memory, the compiler would no longer see it.
//
// RUN: %force shared=arrays %s -o %t.cu 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: diff %s %t.cu

#include <new>

__device__ void put(double *into, double value) { *into = value; }
__global__ void points(double *out) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'a' may bring a constant to approximate math
  double a[2];
  a[0] = 1.3;
  void (*const store)(double *, double) = put;
  double rate;
  store(&rate, a[0]);
  out[0] = exp(rate);
}

struct Filler {
  __device__ Filler(double *into, double value) { *into = value; }
};
__global__ void constructs(double *out) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'b' may bring a constant to approximate math
  double b[2];
  b[0] = 1.3;
  double rate;
  const Filler filler(&rate, b[0]);
  out[0] = exp(rate);
}

__global__ void places(double *out) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'c' may bring a constant to approximate math
  double c[2];
  c[0] = 1.3;
  double rate;
  new (&rate) double(c[0]);
  out[0] = exp(rate);
}

struct View {
  double *cells;
};
__global__ void copies_pointer(double *out) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'd' may bring a constant to approximate math
  double d[2];
  d[0] = 1.3;
  double rate;
  View view;
  view.cells = &rate;
  view.cells[0] = d[0];
  out[0] = exp(rate);
}

__device__ double current;
__device__ void publish(double value) { current = value; }
__global__ void points_to_setter(double *out) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'e' may bring a constant to approximate math
  double e[2];
  e[0] = 1.3;
  void (*const store)(double) = publish;
  store(e[0]);
  out[0] = exp(current);
}

// The sum goes to `out`, although its helper names `width`.
__device__ double width;
__device__ double *bin(double *out, double x) { return out + (x > width); }
__global__ void adds_elsewhere(double *out, const double *in) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'f' may bring a constant to approximate math
  double f[2];
  width = 1.3;
  f[0] = width;
  *bin(out, in[0]) += in[1];
  out[2] = log(f[0]);
}

struct Term {
  double x;
  __device__ double rate() const { return exp(x); }
  __device__ double decay() const { return log(x); }
};
__global__ void calls_two_methods(double *out, const Term *in, Term *other) {
  // CHECK-DAG: :[[@LINE+1]]: refused: 'g' may bring a constant to approximate math
  double g[2];
  g[0] = 1.3;
  Term term;
  term.x = g[0];
  double cosine;
  sincos(in->x, &other->x, &cosine);
  out[0] = other->rate() + term.decay() + cosine;
}
