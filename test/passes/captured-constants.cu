// Following a lambda's variable leads to the function around it, whose scan meets that variable again.
// Freed memory is overwritten here, so that reading it fails.
// RUN: env GLIBC_TUNABLES=glibc.malloc.tcache_count=0 MALLOC_PERTURB_=165 \
// RUN:   regtrim fix --arch sm_90 --force --diff %s -- --use_fast_math | FileCheck %s
// CHECK: {{^}}+__device__ float roots(const float value

__device__ float roots(float value, int kind, float low, float high) {
  auto root = [&](float given) {
    float scale;
    scale = 1;
    if (kind == 1) scale = low;
    if (kind == 2) scale = high;
    if (kind == 3) scale = low + high;
    float loaded = given * given;
    return loaded * sqrtf(scale);
  };
  return root(value);
}
__global__ void step(float* data, int kind) { *data = roots(*data, kind, 2, 3); }
