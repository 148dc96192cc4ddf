// The built-in variables that device code reads. The scheduler sets them for
// whichever thread it runs.
#ifndef CPU_RUNNER_INDEXVARIABLES_H
#define CPU_RUNNER_INDEXVARIABLES_H

#include "cpu-runner/VectorTypes.h"

[[gnu::used]] inline uint3 threadIdx;
[[gnu::used]] inline uint3 blockIdx;
[[gnu::used]] inline dim3 blockDim;
[[gnu::used]] inline dim3 gridDim;

namespace cpu_runner {

inline uint3 threadIndex(unsigned LinearIndex) {
  return {LinearIndex % blockDim.x, LinearIndex / blockDim.x % blockDim.y,
          LinearIndex / blockDim.x / blockDim.y};
}

} // namespace cpu_runner

#endif
