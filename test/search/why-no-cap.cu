// The reason why a kernel has no cap is its own, and not that of a function that it runs.
// RUN: %exits 1 regtrim fix --diff --arch sm_90 --max-regs 16 --passes bounds %s -- --extended-lambda \
// RUN:   | FileCheck %s
// CHECK: it gets no cap: a cap would have to go in a launcher

template <class Body> __global__ void each(Body body) { body(threadIdx.x); }

void run(float* data, int stride) {
  each<<<1, 64>>>([=] __device__(int i) {
    auto at = [&](int row) { return data[i + row * stride]; };
    float kept[24], sum = 0;
#pragma unroll
    for (int row = 0; row < 24; ++row) sum += kept[row] = at(row);
#pragma unroll
    for (int row = 0; row < 24; ++row) sum = sum * sum + kept[row];
    data[i] = sum;
  });
}
