#include "SharedMemory.h"

#include "Poison.h"

#include <sanitizer/asan_interface.h>

using namespace cpu_runner;

// NOLINTBEGIN(misc-use-internal-linkage): the device module names the arena.
/// The margins catch stray indices. driver/retarget.py relies on the first
/// one's size.
struct alignas(1024) SharedArena {
  std::byte MarginBefore[4096];
  std::byte Data[OptInSharedLimit];
  std::byte MarginAfter[4096];
};

SharedArena CpuRunnerSharedArena;
// NOLINTEND(misc-use-internal-linkage)

size_t cpu_runner::staticSharedBytes(const Kernel &K) {
  size_t Bytes = 0;
  for (const Variable *V = K.Shared; V->Name; ++V)
    Bytes += V->Bytes;
  return Bytes;
}

void cpu_runner::resizeDynamicShared(size_t Bytes) {
  __asan_poison_memory_region(&CpuRunnerSharedArena, sizeof(SharedArena));
  __asan_unpoison_memory_region(CpuRunnerSharedArena.Data, Bytes);
}

void cpu_runner::poisonShared(const Kernel &K, size_t DynamicBytes) {
  for (const Variable *V = K.Shared; V->Name; ++V)
    poison(V->Address, V->Bytes);
  poison(CpuRunnerSharedArena.Data, DynamicBytes);
}
