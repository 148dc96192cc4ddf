// Blocks run one after another, so they all reuse one copy of shared memory.
#ifndef CPU_RUNNER_SHAREDMEMORY_H
#define CPU_RUNNER_SHAREDMEMORY_H

#include "Module.h"

#include <cstddef>

namespace cpu_runner {

/// What a block may use on sm_90, without and with opting in to more.
constexpr size_t DefaultSharedLimit = size_t{48} * 1024;
constexpr size_t OptInSharedLimit = size_t{227} * 1024;

size_t staticSharedBytes(const Kernel &K);

/// Makes an access to `extern __shared__` memory past \p Bytes an error.
void resizeDynamicShared(size_t Bytes);

void poisonShared(const Kernel &K, size_t DynamicBytes);

} // namespace cpu_runner

#endif
