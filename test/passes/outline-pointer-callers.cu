// The compiler can resolve a pointer, and hand on a constant that was stored
// before the call.
//
// RUN: %force outline=double %s -o %t.cu
// RUN: FileCheck %s --match-full-lines < %t.cu

__device__ double loaded[2], named[2], overridden[2], converted[2], generic[2];

__device__ double called_directly() {
  // CHECK: return {{.+}}_exp(loaded[0]) + {{.+}}_exp(loaded[1]);
  return exp(loaded[0]) + exp(loaded[1]);
}
__device__ double by_pointer() {
  // CHECK: return exp(named[0]) + exp(named[1]);
  return exp(named[0]) + exp(named[1]);
}
__device__ double below_override() {
  // CHECK: return exp(overridden[0]) + exp(overridden[1]);
  return exp(overridden[0]) + exp(overridden[1]);
}
__device__ double below_lambda() {
  // CHECK: return exp(converted[0]) + exp(converted[1]);
  return exp(converted[0]) + exp(converted[1]);
}
__device__ double below_generic_lambda() {
  // CHECK: return exp(generic[0]) + exp(generic[1]);
  return exp(generic[0]) + exp(generic[1]);
}
__global__ void direct(double *out) {
  out[0] = called_directly() + by_pointer() + below_override() +
           below_lambda() + below_generic_lambda();
}

struct Model {
  __device__ virtual double rate() const = 0;
};
struct Arrhenius : Model {
  __device__ double rate() const override { return below_override(); }
};
__device__ double apply(double (*function)()) { return function(); }
__device__ double rate_of(const Model &model) { return model.rate(); }

using Rate = double (*)(int);
__device__ Rate lambda_rate, generic_rate;
__global__ void choose() {
  lambda_rate = [](int) { return below_lambda(); };
  generic_rate = [](auto) { return below_generic_lambda(); };
}

__global__ void indirect(double *out) {
  loaded[0] = named[0] = overridden[0] = converted[0] = generic[0] = 1.3;
  out[0] = apply(by_pointer) + rate_of(Arrhenius()) + lambda_rate(0) +
           generic_rate(0);
}
