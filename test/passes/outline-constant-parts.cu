// An object that is known only at run time can have a constant for a part.
//
// RUN: %force outline=double %s -o %t.cu
// RUN: FileCheck %s --match-full-lines < %t.cu

__global__ void whole(double *out, double x) {
  const double2 a = make_double2(x, 2 * x);
  // CHECK: out[0] = {{.+}}_exp(a.y) + {{.+}}_exp(2 * a.y);
  out[0] = exp(a.y) + exp(2 * a.y);
}

__global__ void part(double *out, double x) {
  const double2 b = make_double2(x, 1.3);
  // CHECK: out[0] = exp(b.y) + exp(2 * b.y);
  out[0] = exp(b.y) + exp(2 * b.y);
}

struct Gas {
  static constexpr double gamma = 1.3;
  enum { species = 3 };
};
__global__ void members(double *out, const Gas *gas) {
  // CHECK: out[0] = exp(gas->gamma) + exp(2 * gas->gamma);
  out[0] = exp(gas->gamma) + exp(2 * gas->gamma);
  // CHECK: out[1] = log(0.1 * gas->species) + log(0.2 * gas->species);
  out[1] = log(0.1 * gas->species) + log(0.2 * gas->species);
}
