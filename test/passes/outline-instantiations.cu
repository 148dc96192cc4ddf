// A constant that reaches the math of one instantiation keeps the text of all.
//
// RUN: %force outline=double %s -o %t.cu
// RUN: FileCheck %s --match-full-lines < %t.cu

template <int N> __device__ double all_loaded(double x, double y) {
  // CHECK: return N * {{.+}}_exp(x) + {{.+}}_exp(y);
  return N * exp(x) + exp(y);
}

template <int N> __device__ double once_constant(double u, double v) {
  // CHECK: return N * exp(u) + exp(v);
  return N * exp(u) + exp(v);
}

__device__ double shared_by_both(double p, double q) {
  // CHECK: return exp(p) + exp(q);
  return exp(p) + exp(q);
}

template <int N> __device__ double start(const double *s) { return s[N]; }
template <> __device__ double start<2>(const double *) { return 1.3; }

template <int N> __global__ void step(const double *s, double *out) {
  out[0] = all_loaded<N>(s[0], s[1]);
  out[1] = once_constant<N>(start<N>(s), start<N>(s + 1));
  out[2] = shared_by_both(start<N>(s + 2), start<N>(s + 3));
  // CHECK: out[3] = log(start<N>(s + 4)) * log(start<N>(s + 5));
  out[3] = log(start<N>(s + 4)) * log(start<N>(s + 5));
}

template __global__ void step<1>(const double *, double *);
template __global__ void step<2>(const double *, double *);
template __global__ void step<3>(const double *, double *);
