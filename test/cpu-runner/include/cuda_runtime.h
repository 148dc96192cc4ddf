// The CPU runner's replacement for the CUDA toolkit header of this name.
#ifndef CPU_RUNNER_CUDA_RUNTIME_H
#define CPU_RUNNER_CUDA_RUNTIME_H

// Must precede every other use of the C library.
#include "cpu-runner/CLibrary.h"

#include "cpu-runner/Atomics.h"
#include "cpu-runner/Collectives.h"
#include "cpu-runner/HostApi.h"
#include "cpu-runner/Intrinsics.h"
#include "cpu-runner/Qualifiers.h"
#include "cpu-runner/VectorTypes.h"

extern const __device__ uint3 threadIdx;
extern const __device__ uint3 blockIdx;
extern const __device__ dim3 blockDim;
extern const __device__ dim3 gridDim;
constexpr int warpSize = cpu_runner::WarpSize;

#endif
