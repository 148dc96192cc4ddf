// The program's device side, as driver/module_tables.py describes it.
#ifndef CPU_RUNNER_MODULE_H
#define CPU_RUNNER_MODULE_H

#include <cstddef>

namespace cpu_runner {

// Each table of these rows ends with one whose name is null.

struct Variable {
  const char *Name;
  std::byte *Address;
  size_t Bytes;
};

struct Kernel {
  const char *Name;
  void (*Entry)(void **Arguments);
  /// The static shared variables of the kernel and of everything it calls.
  const Variable *Shared;
  size_t MaxThreads;
};

/// Finds the device's counterpart of a host address; null if there is none.
const Kernel *findKernel(const void *Stub);
const Variable *findVariable(const void *Symbol);

} // namespace cpu_runner

#endif
