// A constant keeps math inline however the call that brings it is reached.
//
// RUN: %force outline=double %s -o %t.cu -- --extended-lambda
// RUN: FileCheck %s --match-full-lines < %t.cu

__device__ double loaded(double a, double b) {
  // CHECK: return {{.+}}_exp(a) + {{.+}}_exp(b);
  return exp(a) + exp(b);
}
__device__ double resolved_late(double c, double d) {
  // CHECK: return exp(c) + exp(d);
  return exp(c) + exp(d);
}
__global__ void generic_lambda(const double *s, double *out) {
  const auto first = [](auto x) { return loaded(x, x * x); };
  const auto second = [](auto x) { return resolved_late(x, x * x); };
  out[0] = first(s[0]) + loaded(s[1], s[2]);
  out[1] = second(1.3) + resolved_late(s[3], s[4]);
}

__device__ void put(double *to, double value) { *to = value; }

__device__ double below_constructor(double *e, double f) {
  put(e + 2, f);
  // CHECK: return exp(e[0]) + exp(e[1]);
  return exp(e[0]) + exp(e[1]);
}
struct Rate {
  double value;
  __device__ Rate(double *s) : value(below_constructor(s, s[3])) {}
};
template <int N> __global__ void constructs(double *s, double *out) {
  put(s, 1.3);
  out[N] = Rate(s).value;
}
template __global__ void constructs<1>(double *, double *);

__device__ double doubled(double value) { return 2 * value; }

__device__ double beside_lambda(double g, double h) {
  // CHECK: return exp(doubled(g)) + exp(doubled(h));
  return exp(doubled(g)) + exp(doubled(h));
}
template <class Body> __global__ void run(Body body, double *s) {
  s[0] = beside_lambda(body(), body()) + doubled(s[1]);
}
template <int N> void launch(double *s) {
  run<<<1, 1>>>([] __device__() -> double { return doubled(1.3); }, s);
}
template void launch<1>(double *);

constexpr __host__ __device__ double tripled(double value) { return 3 * value; }

template <class Body> __global__ void captures(Body body, double *s) {
  // CHECK: s[0] = exp(body()) + exp(tripled(s[1]));
  s[0] = exp(body()) + exp(tripled(s[1]));
}
template <int N> void launch_with_rate(double *s) {
  constexpr double rate = tripled(0.65);
  captures<<<1, 1>>>([=] __device__() -> double { return rate; }, s);
}
template void launch_with_rate<1>(double *);
