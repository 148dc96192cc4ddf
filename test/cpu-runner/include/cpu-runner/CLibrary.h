// Lets device code call the host's C library: printf, assert, malloc, math.
#ifndef CPU_RUNNER_CLIBRARY_H
#define CPU_RUNNER_CLIBRARY_H

// Clang's wrappers of the standard headers use the qualifiers.
#include "cpu-runner/Qualifiers.h"

// Reads libstdc++'s configuration, which declares host-only functions, before
// the headers below can.
#include <cstddef>

#pragma clang force_cuda_host_device begin
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#pragma clang force_cuda_host_device end

// libstdc++'s math.h includes parts of these, which must stay host-only to
// match their declarations in other headers.
#include <algorithm>
#include <limits>

#pragma clang force_cuda_host_device begin
#include <math.h>
#pragma clang force_cuda_host_device end

// Each inclusion of assert.h may declare the host's function again, so device
// code needs an overload of its own.
#include <assert.h>
extern "C" [[noreturn]] __device__ void
__assert_fail(const char *Condition, const char *File, unsigned Line,
              const char *Function) noexcept;

#endif
