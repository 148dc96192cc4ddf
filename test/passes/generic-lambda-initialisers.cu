// In a generic lambda as written, the parentheses of an initialiser have no type.
//
// RUN: %force reroll,scope,const,collapse-index,unroll,shared,hoist,sink,remat,outline,params,split %s -o %t.cu 2>&1 | FileCheck %s --check-prefix=REPORT --implicit-check-not=crashed
// RUN: FileCheck %s --match-full-lines < %t.cu
// REPORT: The patch edits

struct Pair {
  double x, y;
  __device__ Pair(double x, double y) : x(x), y(y) {}
};

__global__ void initialises(double *out, const double *in) {
  auto stores = [](auto a) {
    Pair pair(a, a);
    pair.x = 2;
    return pair.x * pair.y;
  };
  auto reads = [](auto a) {
    double copy(a);
    return log(copy);
  };
  // CHECK: out[0] = {{.+}}_exp(in[0]) + {{.+}}_exp(in[1]);
  out[0] = exp(in[0]) + exp(in[1]);
  for (int i = 1; i < 4; ++i)
    out[i] = stores(in[i]) * reads(in[i]);
}
