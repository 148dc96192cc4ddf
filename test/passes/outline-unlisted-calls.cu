// Each function has one plain call with a run-time value, and gets a constant
// from a call that is not written as one.
//
// RUN: %force outline=double %s -o %t.cu
// RUN: FileCheck %s --match-full-lines < %t.cu

#include <cuda/std/functional>

__device__ double called_plainly(double a) {
  // CHECK: return {{.+}}_exp(a) + {{.+}}_exp(2 * a);
  return exp(a) + exp(2 * a);
}
__device__ double below_constructor(double b) {
  // CHECK: return exp(b) + exp(2 * b);
  return exp(b) + exp(2 * b);
}
__device__ double below_aggregate(double c) {
  // CHECK: return exp(c) + exp(2 * c);
  return exp(c) + exp(2 * c);
}
struct Constructed {
  double rate = below_constructor(1.3);
};
struct Aggregate {
  int species;
  double rate = below_aggregate(1.3);
};

struct Model {
  __device__ virtual double rate(double) const = 0;
};
struct Arrhenius : Model {
  __device__ double rate(double d) const override {
    // CHECK: return exp(d) + exp(2 * d);
    return exp(d) + exp(2 * d);
  }
};
struct Invoked {
  __device__ double operator()(double e) const {
    // CHECK: return exp(e) + exp(2 * e);
    return exp(e) + exp(2 * e);
  }
};
struct Cell {
  double f;
  __device__ double rate() const {
    // CHECK: return exp(f) + exp(2 * f);
    return exp(f) + exp(2 * f);
  }
};
struct Cursor {
  double g;
  __device__ double operator*() const {
    // CHECK: return exp(g) + exp(2 * g);
    return exp(g) + exp(2 * g);
  }
  __device__ void operator++() { g += 1; }
  __device__ bool operator!=(Cursor end) const { return g < end.g; }
};
struct Range {
  __device__ Cursor begin() const { return {1.3}; }
  __device__ Cursor end() const { return {2}; }
};

__global__ void plain(double *out, double x, Cell cell, Cursor cursor) {
  out[0] = called_plainly(x) + below_constructor(x) + below_aggregate(x) +
           Arrhenius().rate(x) + Invoked()(x) + cell.rate() + *cursor;
}
__global__ void unlisted(double *out) {
  const Model &model = Arrhenius();
  const auto method = &Cell::rate;
  out[0] = Constructed().rate + Aggregate{1}.rate + model.rate(1.3) +
           cuda::std::invoke(Invoked(), 1.3) + (Cell{1.3}.*method)();
  for (double each : Range())
    out[1] += each;
}
