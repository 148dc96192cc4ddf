// Device memory is the host's heap, where AddressSanitizer guards it.
#include "Errors.h"
#include "Module.h"
#include "Poison.h"
#include "cpu-runner/HostApi.h"

#include <cstring>
#include <stdlib.h>

using namespace cpu_runner;

cudaError_t cudaMalloc(void **Pointer, size_t Bytes) {
  constexpr size_t Alignment = 256;
  if (posix_memalign(Pointer, Alignment, Bytes) != 0)
    return recordError(cudaErrorMemoryAllocation);
  poison(*Pointer, Bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void *Pointer) {
  free(Pointer);
  return cudaSuccess;
}

cudaError_t cudaMemset(void *Target, int Value, size_t Bytes) {
  std::memset(Target, Value, Bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void *Target, const void *Source, size_t Bytes,
                       cudaMemcpyKind) {
  std::memcpy(Target, Source, Bytes);
  return cudaSuccess;
}

static cudaError_t checkRange(const Variable *V, size_t Offset, size_t Bytes) {
  if (!V)
    return recordError(cudaErrorInvalidSymbol);
  if (Offset > V->Bytes || Bytes > V->Bytes - Offset)
    return recordError(cudaErrorInvalidValue);
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void *Symbol, const void *Source,
                               size_t Bytes, size_t Offset,
                               cudaMemcpyKind Kind) {
  const Variable *V = findVariable(Symbol);
  if (const cudaError_t Error = checkRange(V, Offset, Bytes))
    return Error;
  return cudaMemcpy(V->Address + Offset, Source, Bytes, Kind);
}

cudaError_t cudaMemcpyFromSymbol(void *Target, const void *Symbol, size_t Bytes,
                                 size_t Offset, cudaMemcpyKind Kind) {
  const Variable *V = findVariable(Symbol);
  if (const cudaError_t Error = checkRange(V, Offset, Bytes))
    return Error;
  return cudaMemcpy(Target, V->Address + Offset, Bytes, Kind);
}
