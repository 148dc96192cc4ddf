// CUDA's declaration qualifiers, as Clang attributes.
#ifndef CPU_RUNNER_QUALIFIERS_H
#define CPU_RUNNER_QUALIFIERS_H

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__ __attribute__((grid_constant))
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(Bytes) __attribute__((aligned(Bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
// A register limit does not change what a kernel computes.
#define __maxnreg__(Registers)

// Leaves no frame of its own, so that reports name the caller's line.
#define CPU_RUNNER_INTRINSIC __device__ __forceinline__ __attribute__((nodebug))

#endif
