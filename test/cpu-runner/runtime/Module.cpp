#include "Module.h"

#include <cstring>
#include <map>

using namespace cpu_runner;

extern "C" const Kernel CpuRunnerKernels[];
extern "C" const Variable CpuRunnerVariables[];

/// Registration happens in static constructors, hence the local variable.
static std::map<const void *, const char *> &deviceNames() {
  static std::map<const void *, const char *> Names;
  return Names;
}

template <class Row>
static const Row *findRow(const Row *Table, const void *HostAddress) {
  const auto Registered = deviceNames().find(HostAddress);
  if (Registered == deviceNames().end())
    return nullptr;
  for (; Table->Name; ++Table)
    if (std::strcmp(Table->Name, Registered->second) == 0)
      return Table;
  return nullptr;
}

const Kernel *cpu_runner::findKernel(const void *Stub) {
  return findRow(CpuRunnerKernels, Stub);
}

const Variable *cpu_runner::findVariable(const void *Symbol) {
  return findRow(CpuRunnerVariables, Symbol);
}

// Clang's start-up code calls these. The device side is already linked in, so
// there is no binary to load.
extern "C" {
void **__cudaRegisterFatBinary(void *) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}

int __cudaRegisterFunction(void **, const void *Stub, const char *Name,
                           const char *, int, void *, void *, void *, void *,
                           void *) {
  deviceNames()[Stub] = Name;
  return 0;
}

void __cudaRegisterVar(void **, const void *Symbol, const char *Name,
                       const char *, int, size_t, int, int) {
  deviceNames()[Symbol] = Name;
}
}
