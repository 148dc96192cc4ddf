// The supported part of the CUDA runtime API. Every call is synchronous.
#ifndef CPU_RUNNER_HOSTAPI_H
#define CPU_RUNNER_HOSTAPI_H

#include "cpu-runner/VectorTypes.h"

#include <stddef.h>

enum cudaError {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidSymbol = 13,
  cudaErrorInvalidDeviceFunction = 98,
};

enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };

using cudaError_t = cudaError;
using cudaStream_t = struct CUstream_st *;

extern "C" {
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorString(cudaError_t Error);

cudaError_t cudaMalloc(void **Pointer, size_t Bytes);
cudaError_t cudaFree(void *Pointer);
cudaError_t cudaMemset(void *Target, int Value, size_t Bytes);
cudaError_t cudaMemcpy(void *Target, const void *Source, size_t Bytes,
                       cudaMemcpyKind Kind);
cudaError_t cudaMemcpyToSymbol(const void *Symbol, const void *Source,
                               size_t Bytes, size_t Offset = 0,
                               cudaMemcpyKind Kind = cudaMemcpyHostToDevice);
cudaError_t cudaMemcpyFromSymbol(void *Target, const void *Symbol, size_t Bytes,
                                 size_t Offset = 0,
                                 cudaMemcpyKind Kind = cudaMemcpyDeviceToHost);

cudaError_t cudaFuncSetAttribute(const void *Stub, cudaFuncAttribute Attribute,
                                 int Value);
cudaError_t cudaLaunchKernel(const void *Stub, dim3 Grid, dim3 Block,
                             void **Arguments, size_t SharedBytes = 0,
                             cudaStream_t Stream = nullptr);
cudaError_t cudaDeviceSynchronize();

// Clang calls this for <<<>>>.
unsigned __cudaPushCallConfiguration(dim3 Grid, dim3 Block,
                                     size_t SharedBytes = 0,
                                     cudaStream_t Stream = nullptr);
}

template <class T> cudaError_t cudaMalloc(T **Pointer, size_t Bytes) {
  return cudaMalloc((void **)Pointer, Bytes);
}

template <class T> cudaError_t cudaMallocManaged(T **Pointer, size_t Bytes) {
  return cudaMalloc(Pointer, Bytes);
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T &Symbol, const void *Source,
                               size_t Bytes, size_t Offset = 0,
                               cudaMemcpyKind Kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void *)&Symbol, Source, Bytes, Offset, Kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void *Target, const T &Symbol, size_t Bytes,
                                 size_t Offset = 0,
                                 cudaMemcpyKind Kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(Target, (const void *)&Symbol, Bytes, Offset,
                              Kind);
}

template <class T>
cudaError_t cudaFuncSetAttribute(T *Stub, cudaFuncAttribute Attribute,
                                 int Value) {
  return cudaFuncSetAttribute((const void *)Stub, Attribute, Value);
}

template <class T>
cudaError_t cudaLaunchKernel(T *Stub, dim3 Grid, dim3 Block, void **Arguments,
                             size_t SharedBytes = 0,
                             cudaStream_t Stream = nullptr) {
  return cudaLaunchKernel((const void *)Stub, Grid, Block, Arguments,
                          SharedBytes, Stream);
}

#endif
