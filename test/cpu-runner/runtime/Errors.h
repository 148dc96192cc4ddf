// The error state behind cudaGetLastError.
#ifndef CPU_RUNNER_ERRORS_H
#define CPU_RUNNER_ERRORS_H

#include "cpu-runner/HostApi.h"

namespace cpu_runner {

/// Remembers \p Error and returns it.
cudaError_t recordError(cudaError_t Error);

} // namespace cpu_runner

#endif
