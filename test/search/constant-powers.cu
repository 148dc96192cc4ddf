// Sixth and twelfth powers become products, but only if rounding may change.
// RUN: regtrim fix --no-database --arch sm_80 -j1 --block-size 256 --allow rounding --format json %s -o %t.cu | %query \
// RUN:   "k['after']['occupancy'] == 1 > k['before']['occupancy'] and k['results'] == 'rounding'"
// RUN: not grep '^ .*pow(' %t.cu
// RUN: regtrim fix --no-database --arch sm_80 -j1 --block-size 256 %s -o %t.exact.cu && grep '^ .*pow(s, 12)' %t.exact.cu
__global__ void pair_energy(const double *x, const double *y, const double *z, double *e, double sigma, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0;
  for (int j = 0; j < n; ++j) {
    double s = sigma * rsqrt(pow(x[i] - x[j], 2) + pow(y[i] - y[j], 2) + pow(z[i] - z[j], 2) + 1e-9);
    sum += pow(s, 12) - pow(s, 6);
  }
  e[i] = 4 * sum;
}
void run(const double *x, const double *y, const double *z, double *e, int n) { pair_energy<<<n / 256, 256>>>(x, y, z, e, 1.0, n); }
