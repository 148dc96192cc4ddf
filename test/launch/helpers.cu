// Occupancy uses the sizes that reach a launch through helpers, or beside a HIP twin. No bound is written from them.
// RUN: regtrim report --arch sm_80 --format json %s > %t.json
// RUN: %query "{k['name']: k['block_size'] for k in kernels} == dict(twin=64, passed=96, sized=160, deep=48, changed=256, bounded=32)" < %t.json
// RUN: %force bounds=block %s --diff 2> %t.log | FileCheck --allow-empty %s
// CHECK-NOT: {{^\+.*__launch_bounds__}}

static __global__ void twin(float* x) { *x = 1; }
static __global__ void passed(float* x) { *x = 2; }
static __global__ void sized(float* x) { *x = 3; }
static __global__ void deep(float* x) { *x = 4; }
static __global__ void changed(float* x) { *x = 5; }
static __global__ void __launch_bounds__(512) bounded(float* x) { *x = 6; }

template <class K, class... A> static void start(K k, dim3 grid, const dim3& block, A... a) { k<<<grid, block>>>(a...); }
static void rows(float* x, int threads = 160) { sized<<<1, threads>>>(x); }
static void tile(void (*k)(float*), float* x, int width) { start(k, 1, dim3(width, 3), x); }
static void halved(float* x, int threads) {
  threads /= 2;
  changed<<<1, threads>>>(x);
}

void run(float* x, int blocks) {
#ifdef ON_AMD
  hipLaunchKernelGGL(twin, dim3(blocks), dim3(64), 0, 0, x);
#else
  twin<<<blocks, 64>>>(x);
#endif
  start(passed, dim3(blocks), dim3(96), x);
  start(bounded, 1, 32, x);
  rows(x, 32), rows(x);
  tile(deep, x, 16);
  halved(x, 64);
}
