// A kernel with setmaxnreg must start with the registers that it hands out. It is only compiled here: never run a
// changed one, which can hang the GPU.
// RUN: regtrim fix --arch sm_90a --diff %s 2> %t.log | count 0
// RUN: FileCheck %s --check-prefix=PLAIN < %t.log
// PLAIN: left alone     its setmaxnreg counts on the registers that it starts with
// RUN: %exits 1 regtrim fix --arch sm_90a --force --passes bounds --max-regs 80 --allow spills --diff %s \
// RUN:   | FileCheck %s --check-prefix=FORCED --implicit-check-not='{{^[+]}}'
// FORCED: NOT MET

// RUN: sed 's/384, 1/384, 2/' %s > %t.cu
// RUN: %exits 1 regtrim verify --arch sm_90a %s %t.cu | FileCheck %s --check-prefix=VERIFY
// VERIFY: specialised [sm_90a]: worse
// VERIFY: its setmaxnreg may wait for ever
// RUN: rm -f %t.json && cp %s %t.gate.cu && regtrim check --arch sm_90a %t.gate.cu --baseline %t.json --update-baseline
// RUN: cp %t.cu %t.gate.cu
// RUN: %exits 1 regtrim check --arch sm_90a %t.gate.cu --baseline %t.json | FileCheck %s --implicit-check-not=improved
// CHECK: it starts with 80 registers, not 168, so its setmaxnreg may wait for ever [launch]

__device__ __forceinline__ void take_registers() { asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); }
__device__ __forceinline__ void give_registers() { asm volatile("setmaxnreg.dec.sync.aligned.u32 40;"); }

__global__ void __launch_bounds__(384, 1) specialised(const float* in, float* out) {
  if (threadIdx.x < 128) {
    give_registers();
    out[threadIdx.x] = in[threadIdx.x];
  } else {
    take_registers();
    out[threadIdx.x] = 2 * in[threadIdx.x];
  }
}

void run() { specialised<<<1, 384>>>(nullptr, nullptr); }
