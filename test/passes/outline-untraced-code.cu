// A constructor, an override, the toolkit or a copy of a pointer can store or
// return a constant, and the compiler hands that on.
//
// RUN: %force outline=double %s -o %t.cu
// RUN: FileCheck %s --match-full-lines < %t.cu

#include <cuda/std/utility>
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

struct View {
  double *cells;
  __device__ void bind(double *to) { cells = to; }
};
__global__ void binds(double *out, double *f) {
  View view;
  view.bind(f);
  view.cells[0] = 1.3;
  // CHECK: out[0] = exp(f[0]) + exp(f[1]);
  out[0] = exp(f[0]) + exp(f[1]);
}

struct Clearer {
  __device__ explicit Clearer(const View &view) { view.cells[0] = 1.3; }
};
struct Heir : Clearer {
  using Clearer::Clearer;
};
__global__ void inherits(double *out, View g) {
  const Heir heir(g);
  // CHECK: out[0] = exp(g.cells[0]) + exp(g.cells[1]);
  out[0] = exp(g.cells[0]) + exp(g.cells[1]);
}

__shared__ double coefficients[2];
__device__ double *scratch() { return coefficients; }
__global__ void returns(double *out) {
  scratch()[0] = 1.3;
  // CHECK: out[0] = exp(coefficients[0]) + exp(coefficients[1]);
  out[0] = exp(coefficients[0]) + exp(coefficients[1]);
}

__device__ void set_up() { coefficients[0] = 1.3; }
__global__ void points_to_setter(double *out) {
  void (*const prepare)() = set_up;
  prepare();
  // CHECK: out[0] = log(coefficients[0]) + log(coefficients[1]);
  out[0] = log(coefficients[0]) + log(coefficients[1]);
}

__global__ void swaps(double *out, double *h) {
  double fresh = 1.3;
  cuda::std::swap(h[0], fresh);
  // CHECK: out[0] = exp(h[0]) + exp(h[1]);
  out[0] = exp(h[0]) + exp(h[1]);
}

struct Ray {
  double3 origin;
  __device__ explicit Ray(double3 from) : origin(from) {}
};
__global__ void copies(double *out, double3 i, const Model *model) {
  const Ray ray(i);
  // CHECK: out[0] = {{.+}}_exp(i.x) + {{.+}}_exp(i.y) + ray.origin.z * model->rate();
  out[0] = exp(i.x) + exp(i.y) + ray.origin.z * model->rate();
}
