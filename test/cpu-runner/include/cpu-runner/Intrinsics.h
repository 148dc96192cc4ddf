// The arithmetic functions that CUDA adds to those of the C library.
#ifndef CPU_RUNNER_INTRINSICS_H
#define CPU_RUNNER_INTRINSICS_H

#include "cpu-runner/CLibrary.h"
#include "cpu-runner/DeviceCalls.h"
#include "cpu-runner/Qualifiers.h"

// Not templates, so that they win over std::min and std::max as CUDA's do.
#define CPU_RUNNER_MIN_MAX(T, Left, Right)                                     \
  __host__ __device__ inline T min(Left A, Right B) {                          \
    return std::min<T>(A, B);                                                  \
  }                                                                            \
  __host__ __device__ inline T max(Left A, Right B) {                          \
    return std::max<T>(A, B);                                                  \
  }
#define CPU_RUNNER_INTEGER_MIN_MAX(T)                                          \
  CPU_RUNNER_MIN_MAX(T, T, T)                                                  \
  CPU_RUNNER_MIN_MAX(unsigned T, unsigned T, unsigned T)                       \
  CPU_RUNNER_MIN_MAX(unsigned T, T, unsigned T)                                \
  CPU_RUNNER_MIN_MAX(unsigned T, unsigned T, T)
#define CPU_RUNNER_FLOAT_MIN_MAX(Left, Right)                                  \
  __host__ __device__ inline auto min(Left A, Right B) { return fmin(A, B); }  \
  __host__ __device__ inline auto max(Left A, Right B) { return fmax(A, B); }

CPU_RUNNER_INTEGER_MIN_MAX(int)
CPU_RUNNER_INTEGER_MIN_MAX(long)
CPU_RUNNER_INTEGER_MIN_MAX(long long)
CPU_RUNNER_FLOAT_MIN_MAX(float, float)
CPU_RUNNER_FLOAT_MIN_MAX(float, double)
CPU_RUNNER_FLOAT_MIN_MAX(double, float)
CPU_RUNNER_FLOAT_MIN_MAX(double, double)
#undef CPU_RUNNER_FLOAT_MIN_MAX
#undef CPU_RUNNER_INTEGER_MIN_MAX
#undef CPU_RUNNER_MIN_MAX

CPU_RUNNER_INTRINSIC int __popc(unsigned X) { return __builtin_popcount(X); }
CPU_RUNNER_INTRINSIC int __popcll(unsigned long long X) {
  return __builtin_popcountll(X);
}
CPU_RUNNER_INTRINSIC int __clz(int X) {
  return __builtin_clzg(unsigned(X), 32);
}
CPU_RUNNER_INTRINSIC int __clzll(long long X) {
  return __builtin_clzg(uint64_t(X), 64);
}
CPU_RUNNER_INTRINSIC int __ffs(int X) { return __builtin_ffs(X); }
CPU_RUNNER_INTRINSIC int __ffsll(long long X) { return __builtin_ffsll(X); }
CPU_RUNNER_INTRINSIC unsigned __brev(unsigned X) {
  return __builtin_bitreverse32(X);
}
CPU_RUNNER_INTRINSIC unsigned long long __brevll(unsigned long long X) {
  return __builtin_bitreverse64(X);
}
CPU_RUNNER_INTRINSIC int __mulhi(int X, int Y) {
  return int((int64_t(X) * Y) >> 32);
}
CPU_RUNNER_INTRINSIC unsigned __umulhi(unsigned X, unsigned Y) {
  return unsigned((uint64_t(X) * Y) >> 32);
}

CPU_RUNNER_INTRINSIC int __float_as_int(float X) {
  return __builtin_bit_cast(int, X);
}
CPU_RUNNER_INTRINSIC unsigned __float_as_uint(float X) {
  return __builtin_bit_cast(unsigned, X);
}
CPU_RUNNER_INTRINSIC float __int_as_float(int X) {
  return __builtin_bit_cast(float, X);
}
CPU_RUNNER_INTRINSIC float __uint_as_float(unsigned X) {
  return __builtin_bit_cast(float, X);
}
CPU_RUNNER_INTRINSIC long long __double_as_longlong(double X) {
  return __builtin_bit_cast(long long, X);
}
CPU_RUNNER_INTRINSIC double __longlong_as_double(long long X) {
  return __builtin_bit_cast(double, X);
}

CPU_RUNNER_INTRINSIC float __fadd_rn(float X, float Y) { return X + Y; }
CPU_RUNNER_INTRINSIC float __fsub_rn(float X, float Y) { return X - Y; }
CPU_RUNNER_INTRINSIC float __fmul_rn(float X, float Y) { return X * Y; }
CPU_RUNNER_INTRINSIC float __fdiv_rn(float X, float Y) { return X / Y; }
CPU_RUNNER_INTRINSIC float __fmaf_rn(float X, float Y, float Z) {
  return fmaf(X, Y, Z);
}
CPU_RUNNER_INTRINSIC double __dadd_rn(double X, double Y) { return X + Y; }
CPU_RUNNER_INTRINSIC double __dmul_rn(double X, double Y) { return X * Y; }
CPU_RUNNER_INTRINSIC float __saturatef(float X) {
  return fminf(fmaxf(X, 0), 1);
}

// A GPU approximates these, so its last bits differ.
CPU_RUNNER_INTRINSIC float rsqrtf(float X) { return 1 / sqrtf(X); }
CPU_RUNNER_INTRINSIC double rsqrt(double X) { return 1 / sqrt(X); }
CPU_RUNNER_INTRINSIC float __fdividef(float X, float Y) { return X / Y; }
// Macros, because glibc declares these names without exporting them.
#define __expf expf
#define __logf logf
#define __powf powf
#define __sinf sinf
#define __cosf cosf

template <class T> CPU_RUNNER_INTRINSIC T __ldg(const T *Address) {
  return *Address;
}

CPU_RUNNER_INTRINSIC void __trap() { cpuRunnerTrap(); }

#endif
