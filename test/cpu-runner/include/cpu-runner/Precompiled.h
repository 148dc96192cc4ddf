// Precedes every program. Like nvcc, the runner includes cuda_runtime.h
// unasked; the standard headers are here to save parsing them on each run.
#ifndef CPU_RUNNER_PRECOMPILED_H
#define CPU_RUNNER_PRECOMPILED_H

#define __CUDACC__ 1

#include "cuda_runtime.h"

#include <cstdint>
#include <cstdio>
#include <vector>

#endif
