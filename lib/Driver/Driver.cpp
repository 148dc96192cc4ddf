// Loads libcuda, and turns its errors into exceptions.
#include "regtrim/Driver/Driver.h"

#include <chrono>
#include <dlfcn.h>
#include <thread>

namespace regtrim {

static std::string describe(CUresult Code) {
  const char *Text = nullptr;
  CUDA_TRY(cuGetErrorString, Code, &Text);
  return Text ? Text : "error " + std::to_string(Code);
}

DriverError::DriverError(CUresult Code, const char *Function)
    : std::runtime_error(describe(Code) + " (" + Function + ")"), Code(Code) {}

void *driverFunction(const char *Name) {
  static void *const Library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!Library)
    throw std::runtime_error("no CUDA driver (libcuda.so.1) is installed");
  if (void *Function = dlsym(Library, Name))
    return Function;
  throw std::runtime_error(
      std::string("the CUDA driver is too old: it lacks ") + Name);
}

bool waitFor(CUevent Event, double Seconds) {
  const auto Start = std::chrono::steady_clock::now();
  while (true) {
    const CUresult State = CUDA_TRY(cuEventQuery, Event);
    if (State != CUDA_ERROR_NOT_READY) {
      check(State, "while it ran");
      return true;
    }
    if (std::chrono::steady_clock::now() - Start >
        std::chrono::duration<double>(Seconds))
      return false;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

float millisecondsBetween(CUevent Start, CUevent Stop) {
  // CUDA 13's header would choose a version that drivers before 12.8 lack.
  static const auto Elapsed = reinterpret_cast<decltype(&cuEventElapsedTime)>(
      driverFunction("cuEventElapsedTime"));
  float Milliseconds = 0;
  check(Elapsed(&Milliseconds, Start, Stop), "cuEventElapsedTime");
  return Milliseconds;
}

std::string deviceName() {
  CUdevice Device = 0;
  char Name[256] = {};
  CUDA_CALL(cuCtxGetDevice, &Device);
  CUDA_CALL(cuDeviceGetName, Name, sizeof Name - 1, Device);
  return Name;
}

} // namespace regtrim
