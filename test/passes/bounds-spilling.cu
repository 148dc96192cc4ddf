// The search lets a capped kernel spill to shared memory, behind a guard that
// keeps the pragma out of the builds where it is fatal.
// REQUIRES: nvcc-13.0
// RUN: regtrim fix --arch sm_90 -j1 --passes bounds --max-regs 40 %examples/flux.cu -o %t.cu
// RUN: FileCheck %s < %t.cu
// RUN: nvcc -arch=sm_90 -G -cubin -I %examples %t.cu -o %t.cubin
// RUN: nvcc -arch=sm_90 -rdc=true -cubin -I %examples %t.cu -o %t.cubin

// CHECK: __launch_bounds__(128, 12)
// CHECK: __global__ void edge_flux(
// CHECK: !defined(__CUDACC_DEBUG__) && !defined(__CUDACC_RDC__)
// CHECK-NEXT: asm volatile(".pragma \"enable_smem_spilling\";");
// CHECK-NEXT: #endif
