// What device code asks of the runtime. Device code keeps the GPU's rules for
// passing structures, so only scalars and pointers cross this boundary.
#ifndef CPU_RUNNER_DEVICECALLS_H
#define CPU_RUNNER_DEVICECALLS_H

#include <stdint.h>

#ifdef __CUDA__
#define CPU_RUNNER_CALL extern "C" __attribute__((device))
#else
#define CPU_RUNNER_CALL extern "C"
#endif

namespace cpu_runner {

constexpr int WarpSize = 32;

/// What the lanes brought to a warp collective.
struct WarpValues {
  /// Poisoned for the lanes that took no part.
  uint64_t ByLane[WarpSize];
  unsigned Participants;
};

} // namespace cpu_runner

CPU_RUNNER_CALL unsigned cpuRunnerLane();

/// Waits for the block. Returns how many threads passed a true \p Vote.
CPU_RUNNER_CALL int cpuRunnerSyncBlock(bool Vote);
CPU_RUNNER_CALL void cpuRunnerSyncWarp(unsigned Mask);
CPU_RUNNER_CALL unsigned cpuRunnerActiveMask();

/// Waits until the lanes in \p Mask reach the collective called \p Name.
CPU_RUNNER_CALL void cpuRunnerExchange(const char *Name, unsigned Mask,
                                       uint64_t Value,
                                       cpu_runner::WarpValues *Result);

/// No other thread runs between these two calls.
CPU_RUNNER_CALL void cpuRunnerBeginAtomic();
CPU_RUNNER_CALL void cpuRunnerEndAtomic();

CPU_RUNNER_CALL void cpuRunnerTrap();

#undef CPU_RUNNER_CALL

#endif
