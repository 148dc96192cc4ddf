// A lambda's own lines come before those of the kernel that runs it.
// RUN: regtrim explain --no-database --arch sm_80 --no-search %s -- --extended-lambda | FileCheck %s
// CHECK: Live registers in a lambda
// CHECK: r = (w * r
// CHECK: Live registers in each
template <class F> __global__ void each(int n, F f) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}
template <class F> void parallel_for(const char*, int n, F f) { each<<<(n + 127) / 128, 128>>>(n, f); }

void step(const double* c, double* out, int n, int depth) {
  parallel_for("fraction", n, [=] __device__(int i) {
    double r = out[i], w = 1;
    for (int k = 0; k < depth; ++k) {
      w *= 3;
      r = (w * r + c[i + k]) / (w + 2);
      out[i + k] = r;
    }
  });
}
