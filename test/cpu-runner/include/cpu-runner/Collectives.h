// Barriers, votes, shuffles and warp reductions.
#ifndef CPU_RUNNER_COLLECTIVES_H
#define CPU_RUNNER_COLLECTIVES_H

#include "cpu-runner/DeviceCalls.h"
#include "cpu-runner/Qualifiers.h"

namespace cpu_runner {

template <class T> __device__ uint64_t toBits(T Value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t Bits = 0;
  __builtin_memcpy(&Bits, &Value, sizeof(T));
  return Bits;
}

template <class T> __device__ T fromBits(uint64_t Bits) {
  T Value;
  __builtin_memcpy(&Value, &Bits, sizeof(T));
  return Value;
}

/// Fills a temporary of the caller's: the GPU's way of returning a structure
/// this large compiles to slow code for the CPU.
CPU_RUNNER_INTRINSIC const WarpValues &exchange(const char *Name, unsigned Mask,
                                                uint64_t Value,
                                                WarpValues &&Values = {}) {
  cpuRunnerExchange(Name, Mask, Value, &Values);
  return Values;
}

__device__ inline unsigned lanesWith(const WarpValues &Values,
                                     uint64_t Wanted) {
  unsigned Lanes = 0;
  for (int Lane = 0; Lane < WarpSize; ++Lane)
    Lanes |= unsigned(Values.ByLane[Lane] == Wanted) << Lane;
  return Lanes & Values.Participants;
}

template <class T, class Combiner>
__device__ T reduce(const WarpValues &Values, Combiner Combine) {
  unsigned Lanes = Values.Participants;
  T Result = T(Values.ByLane[__builtin_ctz(Lanes)]);
  while ((Lanes &= Lanes - 1) != 0)
    Result = Combine(Result, T(Values.ByLane[__builtin_ctz(Lanes)]));
  return Result;
}

/// The first lane of the caller's group, when the warp is split by \p Width.
__device__ inline int groupStart(int Width) {
  return int(cpuRunnerLane()) & -Width;
}

/// Reads lane \p Source, or the caller's own value if that lies outside
/// [First, End).
template <class T>
CPU_RUNNER_INTRINSIC T shuffle(const char *Name, unsigned Mask, T Value,
                               int Source, int First, int End) {
  WarpValues Values;
  cpuRunnerExchange(Name, Mask, toBits(Value), &Values);
  return Source >= First && Source < End ? fromBits<T>(Values.ByLane[Source])
                                         : Value;
}

CPU_RUNNER_INTRINSIC void syncThreads() { cpuRunnerSyncBlock(false); }

} // namespace cpu_runner

// A macro, because Clang has a builtin of this name.
#define __syncthreads ::cpu_runner::syncThreads

CPU_RUNNER_INTRINSIC int __syncthreads_count(int Predicate) {
  return cpuRunnerSyncBlock(Predicate != 0);
}
CPU_RUNNER_INTRINSIC int __syncthreads_or(int Predicate) {
  return cpuRunnerSyncBlock(Predicate != 0) != 0;
}
CPU_RUNNER_INTRINSIC int __syncthreads_and(int Predicate) {
  return cpuRunnerSyncBlock(Predicate == 0) == 0;
}

CPU_RUNNER_INTRINSIC void __syncwarp(unsigned Mask = ~0U) {
  cpuRunnerSyncWarp(Mask);
}
CPU_RUNNER_INTRINSIC unsigned __activemask() { return cpuRunnerActiveMask(); }

CPU_RUNNER_INTRINSIC unsigned __ballot_sync(unsigned Mask, int Predicate) {
  return cpu_runner::lanesWith(
      cpu_runner::exchange(__func__, Mask, Predicate != 0), 1);
}
CPU_RUNNER_INTRINSIC int __any_sync(unsigned Mask, int Predicate) {
  return cpu_runner::lanesWith(
             cpu_runner::exchange(__func__, Mask, Predicate != 0), 1) != 0;
}
CPU_RUNNER_INTRINSIC int __all_sync(unsigned Mask, int Predicate) {
  return cpu_runner::lanesWith(
             cpu_runner::exchange(__func__, Mask, Predicate != 0), 0) == 0;
}

template <class T>
CPU_RUNNER_INTRINSIC unsigned __match_any_sync(unsigned Mask, T Value) {
  const uint64_t Bits = cpu_runner::toBits(Value);
  return cpu_runner::lanesWith(cpu_runner::exchange(__func__, Mask, Bits),
                               Bits);
}

// The unary plus promotes narrow integers, as CUDA's set of overloads does.
// The hardware reads only the low five bits of a lane number or distance.
template <class T>
CPU_RUNNER_INTRINSIC auto __shfl_sync(unsigned Mask, T Value, int Source,
                                      int Width = cpu_runner::WarpSize) {
  const int Start = cpu_runner::groupStart(Width);
  return cpu_runner::shuffle(__func__, Mask, +Value,
                             Start + (Source & (Width - 1)), 0,
                             cpu_runner::WarpSize);
}

template <class T>
CPU_RUNNER_INTRINSIC auto __shfl_up_sync(unsigned Mask, T Value,
                                         unsigned Distance,
                                         int Width = cpu_runner::WarpSize) {
  return cpu_runner::shuffle(
      __func__, Mask, +Value, int(cpuRunnerLane() - (Distance & 31)),
      cpu_runner::groupStart(Width), cpu_runner::WarpSize);
}

template <class T>
CPU_RUNNER_INTRINSIC auto __shfl_down_sync(unsigned Mask, T Value,
                                           unsigned Distance,
                                           int Width = cpu_runner::WarpSize) {
  return cpu_runner::shuffle(__func__, Mask, +Value,
                             int(cpuRunnerLane() + (Distance & 31)), 0,
                             cpu_runner::groupStart(Width) + Width);
}

template <class T>
CPU_RUNNER_INTRINSIC auto __shfl_xor_sync(unsigned Mask, T Value, int LaneBits,
                                          int Width = cpu_runner::WarpSize) {
  return cpu_runner::shuffle(__func__, Mask, +Value,
                             int(cpuRunnerLane() ^ (LaneBits & 31)), 0,
                             cpu_runner::groupStart(Width) + Width);
}

#define CPU_RUNNER_REDUCTION(Name, T, Combined)                                \
  CPU_RUNNER_INTRINSIC T Name(unsigned Mask, T Value) {                        \
    return cpu_runner::reduce<T>(cpu_runner::exchange(__func__, Mask, Value),  \
                                 [](T A, T B) { return T(Combined); });        \
  }

CPU_RUNNER_REDUCTION(__reduce_add_sync, int, unsigned(A) + unsigned(B))
CPU_RUNNER_REDUCTION(__reduce_add_sync, unsigned, A + B)
CPU_RUNNER_REDUCTION(__reduce_min_sync, int, B < A ? B : A)
CPU_RUNNER_REDUCTION(__reduce_min_sync, unsigned, B < A ? B : A)
CPU_RUNNER_REDUCTION(__reduce_max_sync, int, A < B ? B : A)
CPU_RUNNER_REDUCTION(__reduce_max_sync, unsigned, A < B ? B : A)
#undef CPU_RUNNER_REDUCTION

#endif
