// The contents of memory that nothing has written.
#ifndef CPU_RUNNER_POISON_H
#define CPU_RUNNER_POISON_H

#include <cstddef>
#include <cstring>

namespace cpu_runner {

/// All ones: -1 as an integer, and as a float a NaN, which spreads to results.
inline void poison(void *Address, size_t Bytes) {
  std::memset(Address, 0xff, Bytes);
}

} // namespace cpu_runner

#endif
