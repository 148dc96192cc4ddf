#include "Errors.h"

#include <utility>

static cudaError_t LastError = cudaSuccess;

cudaError_t cpu_runner::recordError(cudaError_t Error) {
  LastError = Error;
  return Error;
}

cudaError_t cudaGetLastError() { return std::exchange(LastError, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return LastError; }

const char *cudaGetErrorString(cudaError_t Error) {
  switch (Error) {
  case cudaSuccess:
    return "no error";
  case cudaErrorInvalidValue:
    return "invalid argument";
  case cudaErrorMemoryAllocation:
    return "out of memory";
  case cudaErrorInvalidConfiguration:
    return "invalid configuration argument";
  case cudaErrorInvalidSymbol:
    return "invalid device symbol";
  case cudaErrorInvalidDeviceFunction:
    return "invalid device function";
  }
  return "unrecognized error code";
}
