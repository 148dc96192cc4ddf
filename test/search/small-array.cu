// Selects take an array off the stack, although occupancy is full already.
// RUN: regtrim fix --no-database --arch sm_80 -j1 --block-size 256 --format json %s -o %t.cu | %query \
// RUN:   "(k['before']['stack'], k['after']['stack'], k['results']) == (40, 0, 'same')" \
// RUN:   "[e['pass'] for e in k['edits']] == ['select']"
// The old position's weights start one slot earlier or later, if the particle has changed cell.
__device__ inline void weights(double *w, double x, int shift) {
  w[1 + shift] = 0.5 * (0.5 - x) * (0.5 - x);
  w[2 + shift] = 0.75 - x * x;
  w[3 + shift] = 0.5 * (0.5 + x) * (0.5 + x);
}
__global__ void deposit(const double *now, const double *before, double *current) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  int cell = (int)(now[p] + 0.5), old = (int)(before[p] + 0.5);
  double wn[5] = {}, wo[5] = {};
  weights(wn, now[p] - cell, 0);
  weights(wo, before[p] - old, old - cell);
  double flow = 0;
  for (int k = 0; k < 5; ++k) {
    flow += wo[k] - wn[k];
    atomicAdd(&current[cell + k], flow);
  }
}
void run(const double *a, const double *b, double *c, int n) { deposit<<<n / 256, 256>>>(a, b, c); }
