// regtrim-replayer [RECORDING HELPER_CUBIN]: the process in which regtrim runs
// kernels, so that a fault or a hang ends only this. With no arguments it can
// only describe the GPU.
#include "Channel.h"
#include "Replayer.h"

#include <iostream>

using namespace regtrim;
using Failure = ReplayReply::Failure;

static ReplayReply answer(const ReplayRequest &Request, Replayer &Runner) {
  try {
    const GpuLock Exclusive;
    return Request.Does == ReplayRequest::Kind::Compare
               ? Runner.compare(Request)
               : Runner.time(Request);
  } catch (const DriverError &Problem) {
    replyAndExit(Problem.Code == CUDA_ERROR_OUT_OF_MEMORY ? Failure::Memory
                                                          : Failure::Image,
                 Problem.what());
  }
}

static ReplayReply describe(int Level) {
  return {.Device = deviceName(),
          .Level = Level,
          .Multiprocessors =
              deviceAttribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .SharedPerMultiprocessor = deviceAttribute(
              CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
          .ReservedShared = deviceAttribute(
              CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)};
}

static void serve(const std::vector<std::string> &Arguments) {
  const int Level = openGpu();
  std::optional<CaptureMemory> Memory;
  std::optional<Replayer> Runner;
  if (Arguments.size() == 2)
    Runner.emplace(Memory.emplace(Arguments[0]), Arguments[1]);
  for (std::string Line; std::getline(std::cin, Line);) {
    const ReplayRequest Request = decodeRequest(Line);
    send(Request.Does == ReplayRequest::Kind::Describe
             ? describe(Level)
             : answer(Request, Runner.value()));
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): regtrim notices if it cannot
// reply.
int main(int Count, char **Words) {
  try {
    serve({Words + 1, Words + Count});
  } catch (const ReplayError &Problem) {
    replyAndExit(Problem.Kind, Problem.what());
  } catch (const std::exception &Problem) {
    replyAndExit(Failure::Fatal, Problem.what());
  }
}
