// A constructor, an override or a function behind a pointer can store or return
// a constant, and the compiler hands that on.
//
// RUN: %force outline=double %s -o %t.cu
// RUN: FileCheck %s < %t.cu

#include <new>

struct Reader {
  double first;
  __device__ explicit Reader(const double *from) : first(from[0]) {}
};
__global__ void reads(double *out, double *a) {
  const Reader reader(a);
  // CHECK: out[0] = {{.+}}_exp(a[0]) + {{.+}}_exp(a[1]) + reader.first;
  out[0] = exp(a[0]) + exp(a[1]) + reader.first;
}

struct Filler {
  double *cell;
  __device__ explicit Filler(double *into) : cell(into) { cell[0] = 1.3; }
};
__global__ void constructs(double *out, double *b) {
  const Filler filler(b);
  // CHECK: out[0] = exp(b[0]) + exp(b[1]);
  out[0] = exp(b[0]) + exp(b[1]);
}

__global__ void places(double *out, double *c) {
  new (c) double(1.3);
  // CHECK: out[0] = exp(c[0]) + exp(c[1]);
  out[0] = exp(c[0]) + exp(c[1]);
}

__device__ void fill(double *into) { into[0] = 1.3; }
__global__ void points(double *out, double *d) {
  void (*const prepare)(double *) = fill;
  prepare(d);
  // CHECK: out[0] = exp(d[0]) + exp(d[1]);
  out[0] = exp(d[0]) + exp(d[1]);
}

__device__ double measured;
struct Model {
  __device__ virtual void prepare(double *) const {}
  __device__ virtual double rate() const { return measured; }
};
struct Fixed : Model {
  __device__ void prepare(double *into) const override { into[0] = 1.3; }
  __device__ double rate() const override { return 1.3; }
};
__global__ void overrides(double *out, double *e) {
  const Model &model = Fixed();
  model.prepare(e);
  // CHECK: out[0] = exp(e[0]) + exp(e[1]);
  out[0] = exp(e[0]) + exp(e[1]);
  // CHECK: out[1] = log(model.rate()) + log(2 * model.rate());
  out[1] = log(model.rate()) + log(2 * model.rate());
}
