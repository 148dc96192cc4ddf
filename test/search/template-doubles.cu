// A template's literals take its own type, which suits float and double alike.
// RUN: regtrim fix --no-database --arch sm_80 -j1 --block-size 256 --allow rounding --format json %s -o %t.cu | %query \
// RUN:   "k['after']['occupancy'] > k['before']['occupancy'] and k['results'] == 'rounding'"
// RUN: grep '^ .*x / (T(1) + x . x) : T(0);' %t.cu
template <typename T>
__global__ void by_label(const T *v, const int *label, T *out, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  T sum[20] = {};
  for (int r = 0; r < rows; ++r) {
    T x = v[r * cols + c];
    int l = label[r * cols + c];
#pragma unroll
    for (int k = 0; k < 20; ++k) sum[k] += (l == k) ? x / (1.0 + x * x) : 0.0;
  }
#pragma unroll
  for (int k = 0; k < 20; ++k) out[k * cols + c] = sum[k];
}
void run(const float *v, const int *l, float *o, int r, int c) { by_label<<<c / 256, 256>>>(v, l, o, r, c); }
