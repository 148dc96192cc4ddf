// Atomic read-modify-write functions and memory fences.
#ifndef CPU_RUNNER_ATOMICS_H
#define CPU_RUNNER_ATOMICS_H

#include "cpu-runner/DeviceCalls.h"
#include "cpu-runner/Qualifiers.h"

#include <type_traits>

namespace cpu_runner {

/// Only the address decides the type of an atomic; operands convert to it.
template <class T> using Operand = std::enable_if_t<std::is_arithmetic_v<T>, T>;

template <class T, class Updater>
CPU_RUNNER_INTRINSIC T updateAtomically(T *Address, Updater Update) {
  cpuRunnerBeginAtomic();
  const T Old = *Address;
  *Address = Update(Old);
  cpuRunnerEndAtomic();
  return Old;
}

/// Atomic integer arithmetic wraps, even for signed types.
template <class T> __device__ auto wrapping(T Value) {
  if constexpr (std::is_integral_v<T>)
    return std::make_unsigned_t<T>(Value);
  else
    return Value;
}

} // namespace cpu_runner

#define CPU_RUNNER_ATOMIC(Name, New)                                           \
  template <class T>                                                           \
  CPU_RUNNER_INTRINSIC T Name(T *Address, cpu_runner::Operand<T> Value) {      \
    return cpu_runner::updateAtomically(                                       \
        Address, [=]([[maybe_unused]] T Old) { return T(New); });              \
  }

CPU_RUNNER_ATOMIC(atomicAdd, cpu_runner::wrapping(Old) + Value)
CPU_RUNNER_ATOMIC(atomicSub, cpu_runner::wrapping(Old) - Value)
CPU_RUNNER_ATOMIC(atomicExch, Value)
CPU_RUNNER_ATOMIC(atomicMin, Value < Old ? Value : Old)
CPU_RUNNER_ATOMIC(atomicMax, Old < Value ? Value : Old)
CPU_RUNNER_ATOMIC(atomicAnd, (Old & Value))
CPU_RUNNER_ATOMIC(atomicOr, Old | Value)
CPU_RUNNER_ATOMIC(atomicXor, Old ^ Value)
CPU_RUNNER_ATOMIC(atomicInc, Old >= Value ? 0 : Old + 1)
CPU_RUNNER_ATOMIC(atomicDec, Old == 0 || Old > Value ? Value : Old - 1)
#undef CPU_RUNNER_ATOMIC

template <class T>
CPU_RUNNER_INTRINSIC T atomicCAS(T *Address, cpu_runner::Operand<T> Expected,
                                 cpu_runner::Operand<T> Value) {
  return cpu_runner::updateAtomically(
      Address, [=](T Old) { return Old == Expected ? Value : Old; });
}

// One thread runs at a time, so every write is visible at once.
CPU_RUNNER_INTRINSIC void __threadfence() {}
CPU_RUNNER_INTRINSIC void __threadfence_block() {}
CPU_RUNNER_INTRINSIC void __threadfence_system() {}

#endif
