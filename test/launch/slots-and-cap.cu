// Per-thread slots keep their bound in every build, with a cap on top of it in the measured one.
// RUN: %force shared=arrays,bounds --max-regs 32 %s -o %t.cu
// RUN: grep -v '^ *//' %t.cu | FileCheck %s

// The same if the cap came first.
// RUN: %force bounds --max-regs 32 %s -o %t.capped.cu
// RUN: %force shared=arrays %t.capped.cu -o %t.later.cu
// RUN: grep -v '^ *//' %t.later.cu | FileCheck %s

// CHECK:      __launch_bounds__(128, IF_ELSE_SM90(16, 0))
// CHECK:      bins[4][128]
static __global__ void count(int* p) {
  int bins[4] = {};
  bins[p[0]] = 1;
  p[2] = bins[p[3]];
}

void run() { count<<<1, 128>>>(nullptr); }
