// The CUDA driver, loaded when it is first called, so that nothing links to it.
#pragma once

#include <cuda.h>
#include <stdexcept>
#include <string>

namespace regtrim {

struct DriverError : std::runtime_error {
  DriverError(CUresult Code, const char *Function);
  CUresult Code;
};

/// Throws if there is no driver, or it is too old to have the function.
void *driverFunction(const char *Name);

/// Waits for \p Event; false if \p Seconds pass first.
bool waitFor(CUevent Event, double Seconds);

float millisecondsBetween(CUevent Start, CUevent Stop);

/// The name of the current context's GPU.
std::string deviceName();

inline void check(CUresult Code, const char *Function) {
  if (Code != CUDA_SUCCESS)
    throw DriverError(Code, Function);
}

} // namespace regtrim

// The extra step lets cuda.h add its version suffix to the name.
#define REGTRIM_QUOTE(Name) #Name
/// Returns the driver's status.
#define CUDA_TRY(Function, ...)                                                \
  ([] {                                                                        \
    static const auto Found = reinterpret_cast<decltype(&(Function))>(         \
        ::regtrim::driverFunction(REGTRIM_QUOTE(Function)));                   \
    return Found;                                                              \
  }()(__VA_ARGS__))
/// Throws a DriverError unless the call succeeds.
#define CUDA_CALL(Function, ...)                                               \
  ::regtrim::check(CUDA_TRY(Function, __VA_ARGS__), #Function)
