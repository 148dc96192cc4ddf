// dim3 and the short vector types, with CUDA's alignments.
#ifndef CPU_RUNNER_VECTORTYPES_H
#define CPU_RUNNER_VECTORTYPES_H

// Clang lets both host and device code call a constexpr function.
#define CPU_RUNNER_VECTORS(Name, T)                                            \
  struct Name##1 { T x; };                                                     \
  struct alignas(2 * sizeof(T)) Name##2 { T x, y; };                           \
  struct Name##3 { T x, y, z; };                                               \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Name##4 {                 \
    T x, y, z, w;                                                              \
  };                                                                           \
  constexpr Name##1 make_##Name##1(T X) { return {X}; }                        \
  constexpr Name##2 make_##Name##2(T X, T Y) { return {X, Y}; }                \
  constexpr Name##3 make_##Name##3(T X, T Y, T Z) { return {X, Y, Z}; }        \
  constexpr Name##4 make_##Name##4(T X, T Y, T Z, T W) { return {X, Y, Z, W}; }

CPU_RUNNER_VECTORS(char, signed char)
CPU_RUNNER_VECTORS(uchar, unsigned char)
CPU_RUNNER_VECTORS(short, short)
CPU_RUNNER_VECTORS(ushort, unsigned short)
CPU_RUNNER_VECTORS(int, int)
CPU_RUNNER_VECTORS(uint, unsigned)
CPU_RUNNER_VECTORS(long, long)
CPU_RUNNER_VECTORS(ulong, unsigned long)
CPU_RUNNER_VECTORS(longlong, long long)
CPU_RUNNER_VECTORS(ulonglong, unsigned long long)
CPU_RUNNER_VECTORS(float, float)
CPU_RUNNER_VECTORS(double, double)
#undef CPU_RUNNER_VECTORS

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned X = 1, unsigned Y = 1, unsigned Z = 1) noexcept
      : x(X), y(Y), z(Z) {}
  constexpr dim3(uint3 V) : x(V.x), y(V.y), z(V.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#endif
