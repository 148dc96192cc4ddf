// Many tiny kernels, each of which tries one instruction or one construct.
// Thread i reads three words, A, B and C, and writes one.
//
// A kernel is named OPERANDS_RESULT_PRECISION_WHAT. Cases.h says what the first
// three parts mean.
#include <cassert>
#include <cstdio>

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using s64 = long long;

#define PASTE_(A, B) A##B
#define PASTE(A, B) PASTE_(A, B)
#define SEVENTH(A, B, C, D, E, F, G, ...) G
#define COUNT(...) SEVENTH(__VA_ARGS__, 6, 5, 4, 3, 2, 1)

// NAME(add, rn, f32) is add_rn_f32, and TEXT of the same is "add.rn.f32".
#define NAME1(A) A
#define NAME2(A, B) A##_##B
#define NAME3(A, B, ...) NAME2(A##_##B, __VA_ARGS__)
#define NAME4(A, B, ...) NAME3(A##_##B, __VA_ARGS__)
#define NAME5(A, B, ...) NAME4(A##_##B, __VA_ARGS__)
#define NAME6(A, B, ...) NAME5(A##_##B, __VA_ARGS__)
#define NAME(...) PASTE(NAME, COUNT(__VA_ARGS__))(__VA_ARGS__)
#define TEXT1(A) #A
#define TEXT2(A, ...) #A "." TEXT1(__VA_ARGS__)
#define TEXT3(A, ...) #A "." TEXT2(__VA_ARGS__)
#define TEXT4(A, ...) #A "." TEXT3(__VA_ARGS__)
#define TEXT5(A, ...) #A "." TEXT4(__VA_ARGS__)
#define TEXT6(A, ...) #A "." TEXT5(__VA_ARGS__)
#define TEXT(...) PASTE(TEXT, COUNT(__VA_ARGS__))(__VA_ARGS__)

// For each PTX type: the C++ type of its register, its constraint in `asm`, and
// the kind of its values.
#define TYPE_u8 u16, "h", int
#define TYPE_s8 u16, "h", int
#define TYPE_u16 u16, "h", int
#define TYPE_s16 u16, "h", int
#define TYPE_u32 u32, "r", int
#define TYPE_s32 u32, "r", int
#define TYPE_u64 u64, "l", int
#define TYPE_s64 u64, "l", int
#define TYPE_f16 u16, "h", f16
#define TYPE_f16x2 u32, "r", f16
#define TYPE_bf16 u16, "h", bf16
#define TYPE_bf16x2 u32, "r", bf16
#define TYPE_f32 u32, "r", f32
#define TYPE_f64 u64, "l", f64
#define TYPE_mid32 u32, "r", mid32

/// The statements may use A, B, C, Thread and Out, and return the result.
#define KERNEL_(Name, ...)                                                     \
  static __device__ __forceinline__ u64 body_##Name(u64 A, u64 B, u64 C,       \
                                                    u32 Thread, u64 *Out) {    \
    __VA_ARGS__;                                                               \
  }                                                                            \
  extern "C" __global__ void Name(const u64 *In, u64 *Out) {                   \
    const u32 Thread = blockIdx.x * blockDim.x + threadIdx.x;                  \
    const u64 *Mine = In + 3 * Thread;                                         \
    Out[Thread] = body_##Name(Mine[0], Mine[1], Mine[2], Thread, Out);         \
  }
#define KERNEL(Name, ...) KERNEL_(Name, __VA_ARGS__)
#define INTEGER(Name, ...) KERNEL(int_int_exact_##Name, __VA_ARGS__)

/// In the text, %4 and %5 are small numbers made from B and C.
#define ASM_(Precision, Name, Text, To, ToCode, ToKind, From, FromCode,        \
             FromKind)                                                         \
  KERNEL(PASTE(FromKind##_##ToKind##_##Precision##_, Name), To Result;         \
         asm("{" Text "}" : "=" ToCode(Result) : FromCode(From(A)),            \
             FromCode(From(B)), FromCode(From(C)), "r"(u32(B) % 128),          \
             "r"(u32(C) % 64));                                                \
         return Result)
#define EXPAND_ASM(...) ASM_(__VA_ARGS__)
#define ASM(To, From, Name, Text)                                              \
  EXPAND_ASM(exact, Name, Text, TYPE_##To, TYPE_##From)
#define NEAR(Bits, To, From, Operands, ...)                                    \
  EXPAND_ASM(within##Bits, NAME(__VA_ARGS__), TEXT(__VA_ARGS__) Operands,      \
             TYPE_##To, TYPE_##From)

#define ONE " %0, %1;"
#define TWO " %0, %1, %2;"
#define THREE " %0, %1, %2, %3;"
#define OP(To, From, Operands, ...)                                            \
  ASM(To, From, NAME(__VA_ARGS__), TEXT(__VA_ARGS__) Operands)
/// An instruction whose operands and result have the type that ends its name.
#define SAME(Type, Operands, ...) OP(Type, Type, Operands, __VA_ARGS__, Type)
#define CONVERT(To, From, ...) OP(To, From, ONE, __VA_ARGS__, To, From)
#define COMPARE(Type, ...)                                                     \
  ASM(u32, Type, NAME(setp, __VA_ARGS__, Type),                                \
      ".reg .pred p;" TEXT(setp, __VA_ARGS__,                                  \
                           Type) " p, %1, %2; selp.u32 %0, 5, 9, p;")

// Integers.

#define INTEGER_ARITHMETIC(Type)                                               \
  SAME(Type, TWO, add)                                                         \
  SAME(Type, TWO, sub)                                                         \
  SAME(Type, TWO, mul, lo)                                                     \
  SAME(Type, THREE, mad, lo)
#define SIGNED_OR_NOT(Type)                                                    \
  SAME(Type, TWO, mul, hi)                                                     \
  SAME(Type, THREE, mad, hi)                                                   \
  SAME(Type, TWO, min)                                                         \
  SAME(Type, TWO, max)                                                         \
  SAME(Type, " %0, %1, %4;", shr)                                              \
  COMPARE(Type, lt)                                                            \
  COMPARE(Type, ge)
INTEGER_ARITHMETIC(s16)
INTEGER_ARITHMETIC(s32)
INTEGER_ARITHMETIC(s64)
SIGNED_OR_NOT(u16)
SIGNED_OR_NOT(s16)
SIGNED_OR_NOT(u32)
SIGNED_OR_NOT(s32)
SIGNED_OR_NOT(u64)
SIGNED_OR_NOT(s64)
COMPARE(u64, eq)
COMPARE(u64, ne)
COMPARE(s64, le)
COMPARE(u64, gt)
SAME(s16, ONE, abs)
SAME(s32, ONE, abs)
SAME(s64, ONE, abs)
SAME(s64, ONE, neg)
SAME(s32, TWO, add, sat)
SAME(s32, TWO, sub, sat)
SAME(u32, TWO, mul24, lo)
SAME(s32, TWO, mul24, lo)
SAME(s32, TWO, mul24, hi)
SAME(u32, THREE, sad)
SAME(s32, THREE, sad)
OP(u32, u16, TWO, mul, wide, u16)
OP(s32, s16, TWO, mul, wide, s16)
OP(u64, u32, TWO, mul, wide, u32)
OP(s64, s32, TWO, mul, wide, s32)
OP(u32, u32, THREE, dp4a, u32, u32)
OP(u32, u32, THREE, dp4a, s32, s32)
OP(u32, u32, THREE, dp2a, lo, s32, u32)
OP(u32, u32, THREE, dp2a, hi, u32, s32)
INTEGER(mad_wide_s32, return s64(int(A)) * int(B) + C)
INTEGER(mad_wide_u32, return u64(u32(A)) * u32(B) + C)
INTEGER(add_three, return A + B + C)
INTEGER(subtract_two, return A - B - C)
INTEGER(add_then_minimum, return min(int(u32(A) + u32(B)), int(C)))
INTEGER(maximum_of_three, return max(max(u32(A), u32(B)), u32(C)))
INTEGER(clamp_at_zero, return max(min(int(A), int(B)), 0))
INTEGER(scaled_index, return A + (s64(int(B)) << 3))
INTEGER(scaled_wide_index, return A + (B << 5))
INTEGER(negated_scaled_index, return A - (B << 4))
INTEGER(add_shifted_right, return u32(A) + (u32(B) >> 7) + (int(C) >> 30))
INTEGER(wide_product, return u64((unsigned __int128)A * B + C >> 40))

// Division by zero, and of the least number by -1, is not defined.
#define DIVIDE(Name, Type)                                                     \
  INTEGER(div_##Name, return Type(B) + 1ULL > 1 ? Type(A) / Type(B) : 0)       \
  INTEGER(rem_##Name, return Type(B) + 1ULL > 1 ? Type(A) % Type(B) : 0)       \
  INTEGER(div_by_7_##Name, return Type(A) / 7)                                 \
  INTEGER(rem_by_16_##Name, return Type(A) % 16)
DIVIDE(u16, u16)
DIVIDE(s16, short)
DIVIDE(u32, u32)
DIVIDE(s32, int)
DIVIDE(u64, u64)
DIVIDE(s64, s64)

ASM(u32, u32, add_carries,
    "add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %3, %1; addc.u32 %0, %0, 0;")
ASM(u32, u32, subtract_borrows,
    "sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %1; subc.u32 %0, %0, 0;")
ASM(u64, u64, add_wide_carries, "add.cc.u64 %0, %1, %2; addc.u64 %0, %3, 0;")
ASM(u32, u32, multiply_carries,
    "mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.cc.u32 %0, %1, %2, %3;"
    "addc.u32 %0, %0, 0;")

// Bits.

OP(u16, u16, " %0, %1, %4;", shl, b16)
OP(u32, u32, " %0, %1, %4;", shl, b32)
OP(u64, u64, " %0, %1, %4;", shl, b64)
OP(u32, u32, " %0, %1, %2, %5;", shf, l, wrap, b32)
OP(u32, u32, " %0, %1, %2, %5;", shf, r, wrap, b32)
OP(u32, u32, " %0, %1, %2, %5;", shf, l, clamp, b32)
OP(u32, u32, " %0, %1, %2, %5;", shf, r, clamp, b32)
SAME(u32, " %0, %1, %4, %5;", bfe)
SAME(s32, " %0, %1, %4, %5;", bfe)
SAME(u64, " %0, %1, %4, %5;", bfe)
SAME(s64, " %0, %1, %4, %5;", bfe)
OP(u32, u32, " %0, %1, %2, %4, %5;", bfi, b32)
OP(u64, u64, " %0, %1, %2, %4, %5;", bfi, b64)
OP(u32, u32, " %0, %4, %5;", bmsk, clamp, b32)
OP(u32, u32, " %0, %4, %5;", bmsk, wrap, b32)
SAME(s32, " %0, %1, %5;", szext, clamp)
SAME(u32, " %0, %1, %5;", szext, wrap)
OP(u32, u32, ONE, popc, b32)
OP(u32, u64, ONE, popc, b64)
OP(u32, u32, ONE, clz, b32)
OP(u32, u64, ONE, clz, b64)
OP(u32, u32, ONE, brev, b32)
OP(u64, u64, ONE, brev, b64)
SAME(u32, ONE, bfind)
SAME(s32, ONE, bfind)
SAME(u32, ONE, bfind, shiftamt)
OP(u32, s64, ONE, bfind, s64)
OP(u32, u32, THREE, prmt, b32)
OP(u32, u32, " %0, %1, %2, %3, 0x1e;", lop3, b32)
OP(u32, u32, ONE, cnot, b32)
INTEGER(logic, return (A & ~B) ^ (B | C))
INTEGER(constant_fields, return (int(A) << 5 >> 20) + (u32(B) >> 9 & 63))
INTEGER(constant_shifts, return (A << 37) ^ (s64(B) >> 11) ^ (C >> 45))
INTEGER(conditions, const bool P = A & 4, Q = B < C, R = int(A) > int(C);
        return (P != Q) && (R || !P) ? A : u64(P && R))
INTEGER(many_conditions, u64 Sum = A;
        _Pragma("unroll") for (int Bit = 0; Bit < 7; ++Bit) if (B >> Bit & 1)
            Sum = Sum * 3 + C;
        return Sum)

// Floats.

#define ROUNDINGS(Each, Type, Operands, Name)                                  \
  Each(Type, Operands, Name, rn) Each(Type, Operands, Name, rz)                \
      Each(Type, Operands, Name, rm) Each(Type, Operands, Name, rp)
#define FLOAT_ARITHMETIC(Type)                                                 \
  ROUNDINGS(SAME, Type, TWO, add)                                              \
  ROUNDINGS(SAME, Type, TWO, mul)                                              \
  ROUNDINGS(SAME, Type, THREE, fma)                                            \
  ROUNDINGS(SAME, Type, TWO, div)                                              \
  ROUNDINGS(SAME, Type, ONE, sqrt)                                             \
  SAME(Type, ONE, rcp, rn)                                                     \
  SAME(Type, ONE, rcp, rz)                                                     \
  SAME(Type, TWO, sub, rn)                                                     \
  SAME(Type, TWO, min)                                                         \
  SAME(Type, TWO, max)                                                         \
  SAME(Type, ONE, abs)                                                         \
  SAME(Type, ONE, neg)                                                         \
  SAME(Type, TWO, copysign)                                                    \
  COMPARE(Type, eq)                                                            \
  COMPARE(Type, ne)                                                            \
  COMPARE(Type, le)                                                            \
  COMPARE(Type, gtu)                                                           \
  COMPARE(Type, neu)                                                           \
  COMPARE(Type, num)                                                           \
  COMPARE(Type, nan)                                                           \
  CONVERT(Type, Type, cvt, rni)                                                \
  CONVERT(Type, Type, cvt, rzi)                                                \
  CONVERT(Type, Type, cvt, rmi)                                                \
  CONVERT(Type, Type, cvt, rpi)                                                \
  CONVERT(Type, Type, cvt, sat)
FLOAT_ARITHMETIC(f32)
FLOAT_ARITHMETIC(f64)
SAME(f32, TWO, add, rn, ftz)
SAME(f32, TWO, add, rn, sat)
SAME(f32, TWO, mul, rn, ftz)
SAME(f32, TWO, mul, rz, ftz, sat)
SAME(f32, THREE, fma, rn, ftz)
SAME(f32, THREE, fma, rm, sat)
SAME(f32, TWO, div, rn, ftz)
SAME(f32, ONE, sqrt, rn, ftz)
SAME(f32, ONE, rcp, rn, ftz)
SAME(f32, TWO, min, ftz)
SAME(f32, TWO, max, NaN)
SAME(f32, ONE, abs, ftz)
SAME(f32, ONE, neg, ftz)
COMPARE(f32, lt, ftz)
CONVERT(f32, f32, cvt, ftz)
CONVERT(f32, f32, cvt, rpi, ftz)
OP(f32, f32, TWO, set, lt, f32, f32)
OP(u32, f32, TWO, set, geu, u32, f32)
OP(f32, f32, THREE, slct, f32, f32)
ASM(u32, f32, testp_finite,
    ".reg .pred p; testp.finite.f32 p, %1; selp.u32 %0, 1, 0, p;")

#define SINGLE(Name, ...)                                                      \
  KERNEL(Name, const float X = __int_as_float(A), Y = __int_as_float(B),       \
                           Z = __int_as_float(C);                              \
         return __float_as_uint(__VA_ARGS__))
#define DOUBLE(Name, ...)                                                      \
  KERNEL(Name, const double X = __longlong_as_double(A),                       \
                            Y = __longlong_as_double(B),                       \
                            Z = __longlong_as_double(C);                       \
         return __double_as_longlong(__VA_ARGS__))
SINGLE(f32_f32_exact_signs, __fmaf_rn(-fabsf(X), Y, -Z))
SINGLE(f32_f32_exact_constants, __fmaf_rn(X, 0.1f, -1e-40f))
// ptxas makes one instruction of each, which rounds only once.
SINGLE(f32_f32_machine_scaled_product, X * -0.2f * 0.5f)
SINGLE(f32_f32_machine_doubled_product, X * Y * 4)
SINGLE(f32_f32_exact_select, X < Y ? -Z : 2.5f)
SINGLE(f32_f32_exact_minimum_of_three, fminf(fminf(X, Y), Z))
DOUBLE(f64_f64_exact_signs, __fma_rn(-fabs(X), Y, -Z))
DOUBLE(f64_f64_exact_constants, __fma_rn(X, 0.1, -3.0))
DOUBLE(f64_f64_exact_select, X < Y ? -Z : 2.5)
DOUBLE(f64_f64_exact_select_infinity, X < Y ? Z : -double(INFINITY))

// Halves.

#define HALF_ARITHMETIC(Type)                                                  \
  SAME(Type, TWO, add, rn)                                                     \
  SAME(Type, TWO, sub, rn, ftz)                                                \
  SAME(Type, TWO, mul, rn)                                                     \
  SAME(Type, TWO, mul, rn, sat)                                                \
  SAME(Type, THREE, fma, rn, ftz, sat)
#define HALF_OR_BFLOAT(Type)                                                   \
  SAME(Type, THREE, fma, rn)                                                   \
  SAME(Type, THREE, fma, rn, relu)                                             \
  SAME(Type, TWO, min)                                                         \
  SAME(Type, TWO, max, NaN)                                                    \
  SAME(Type, ONE, abs)                                                         \
  SAME(Type, ONE, neg)
HALF_ARITHMETIC(f16)
HALF_ARITHMETIC(f16x2)
HALF_OR_BFLOAT(f16)
HALF_OR_BFLOAT(f16x2)
HALF_OR_BFLOAT(bf16)
HALF_OR_BFLOAT(bf16x2)
COMPARE(f16, lt)
COMPARE(f16, geu)
OP(f16x2, f16x2, TWO, set, gt, f16x2, f16x2)
OP(u32, f16x2, TWO, set, le, u32, f16x2)
ASM(u32, f16x2, setp_both_halves,
    ".reg .pred p, q; setp.lt.f16x2 p|q, %1, %2; selp.u32 %0, 1, 2, p;"
    "@q add.u32 %0, %0, 4;")
ASM(f16x2, f16x2, swapped_halves,
    ".reg .b16 l, h; .reg .b32 s, k; mov.b32 {l, h}, %1; mov.b32 s, {h, h};"
    "mov.b32 k, 0x3e00c100; fma.rn.f16x2 %0, s, k, %2;")
ASM(bf16x2, bf16x2, constant_halves,
    ".reg .b32 k; mov.b32 k, 0x3fc0c120; fma.rn.bf16x2 %0, %1, k, %2;")
#if __CUDA_ARCH__ >= 900
SAME(bf16x2, TWO, add, rn)
SAME(bf16, TWO, mul, rn)
COMPARE(bf16, lt)
CONVERT(bf16, s32, cvt, rn)
CONVERT(bf16, f64, cvt, rn)
CONVERT(s32, bf16, cvt, rzi)
#endif

// Conversions.

#define WITH_FLOATS(Type)                                                      \
  CONVERT(f16, Type, cvt, rn)                                                  \
  CONVERT(f32, Type, cvt, rn)                                                  \
  CONVERT(f64, Type, cvt, rn)                                                  \
  CONVERT(Type, f16, cvt, rzi)                                                 \
  CONVERT(Type, f32, cvt, rzi)                                                 \
  CONVERT(Type, f64, cvt, rzi)
WITH_FLOATS(u8)
WITH_FLOATS(s8)
WITH_FLOATS(u16)
WITH_FLOATS(s16)
WITH_FLOATS(u32)
WITH_FLOATS(s32)
WITH_FLOATS(u64)
WITH_FLOATS(s64)
#define DIRECTED(To, From)                                                     \
  CONVERT(To, From, cvt, rz)                                                   \
  CONVERT(To, From, cvt, rm)                                                   \
  CONVERT(To, From, cvt, rp)
#define TO_INTEGER(To, From)                                                   \
  CONVERT(To, From, cvt, rni)                                                  \
  CONVERT(To, From, cvt, rmi)                                                  \
  CONVERT(To, From, cvt, rpi)
DIRECTED(f32, s32)
DIRECTED(f32, u64)
DIRECTED(f64, s64)
DIRECTED(f32, f64)
DIRECTED(f16, f32)
TO_INTEGER(s32, f32)
TO_INTEGER(u64, f64)
CONVERT(s32, f32, cvt, rpi, ftz)
CONVERT(f32, f64, cvt, rn)
CONVERT(f32, f64, cvt, rn, ftz)
CONVERT(f64, f32, cvt)
CONVERT(f64, f32, cvt, ftz)
CONVERT(f16, f32, cvt, rn)
CONVERT(f16, f32, cvt, rn, sat)
CONVERT(f16, f64, cvt, rn)
CONVERT(f32, f16, cvt)
CONVERT(f64, f16, cvt)
CONVERT(f16, f16, cvt, rni)
CONVERT(bf16, f32, cvt, rn)
CONVERT(bf16, f32, cvt, rz)
CONVERT(f32, bf16, cvt)
OP(f16x2, f32, TWO, cvt, rn, f16x2, f32)
OP(f16x2, f32, TWO, cvt, rn, relu, f16x2, f32)
OP(bf16x2, f32, TWO, cvt, rn, bf16x2, f32)
CONVERT(s32, s8, cvt)
CONVERT(s64, s16, cvt)
CONVERT(u8, s32, cvt, sat)
CONVERT(s16, s32, cvt, sat)
CONVERT(s8, u32, cvt, sat)
CONVERT(u32, s32, cvt, sat)
CONVERT(s32, s64, cvt, sat)
KERNEL(int_f32_exact_from_bytes,
       return __float_as_uint(__fadd_rn(u8(A >> 16), short(B >> 16))))

// Approximations, and the math library.

NEAR(21, f32, f32, ONE, rcp, approx, f32)
NEAR(21, f32, f32, ONE, rcp, approx, ftz, f32)
NEAR(21, f32, f32, ONE, rsqrt, approx, f32)
NEAR(21, f32, f32, ONE, sqrt, approx, f32)
NEAR(21, f32, f32, ONE, sqrt, approx, ftz, f32)
NEAR(20, f32, f32, ONE, ex2, approx, f32)
NEAR(20, f32, mid32, ONE, lg2, approx, f32)
NEAR(19, f32, mid32, ONE, sin, approx, f32)
NEAR(19, f32, mid32, ONE, cos, approx, ftz, f32)
NEAR(10, f32, mid32, ONE, tanh, approx, f32)
NEAR(20, f32, f32, TWO, div, approx, f32)
NEAR(20, f32, f32, TWO, div, full, f32)
NEAR(20, f32, f32, TWO, div, full, ftz, f32)
NEAR(18, f64, f64, ONE, rcp, approx, ftz, f64)
NEAR(18, f64, f64, ONE, rsqrt, approx, ftz, f64)
NEAR(50, f64, f64, ONE, rsqrt, approx, f64)
NEAR(8, f16, f16, ONE, ex2, approx, f16)
NEAR(8, f16, f16, ONE, tanh, approx, f16)
SINGLE(f32_f32_within20_expf, expf(X))
SINGLE(f32_f32_within20_logf, logf(X))
SINGLE(f32_f32_within20_sinf, sinf(X))
SINGLE(f32_f32_within19_powf, powf(X, Y))
SINGLE(f32_f32_within20_atan2f, atan2f(X, Y))
SINGLE(f32_f32_exact_fmodf, fmodf(X, Y))
DOUBLE(f64_f64_within50_exp, exp(X))
DOUBLE(f64_f64_within50_log, log(X))
DOUBLE(f64_f64_within50_cos, cos(X))
DOUBLE(f64_f64_within50_pow, pow(X, Y))
DOUBLE(f64_f64_within50_cbrt, cbrt(X))

// Warps and blocks.

constexpr u32 AllLanes = ~0U;
#define SHUFFLE(Mode)                                                          \
  INTEGER(shfl_##Mode, u32 Result;                                             \
          asm volatile("{.reg .pred p; shfl.sync." #Mode                       \
                       ".b32 %0|p, %1, %2, %3, -1; @p not.b32 %0, %0;}"        \
                       : "=r"(Result) : "r"(u32(A)), "r"(u32(B)),              \
                       "r"(u32(C)));                                           \
          return Result)
SHUFFLE(idx)
SHUFFLE(up)
SHUFFLE(down)
SHUFFLE(bfly)
INTEGER(shuffles_by_constants,
        return __shfl_down_sync(AllLanes, A, 3) +
               __shfl_up_sync(AllLanes, B, 2, 8) * 3 +
               __shfl_xor_sync(AllLanes, C, 5) * 5 +
               __shfl_sync(AllLanes, A, 9, 16) * 7)
INTEGER(ballot, return __ballot_sync(AllLanes, A & 1))
INTEGER(vote_any, return __any_sync(AllLanes, A % 61 == 7))
INTEGER(vote_all, return __all_sync(AllLanes, A % 61 != 7))
INTEGER(vote_uni, return __uni_sync(AllLanes, A % 61 == 7))
INTEGER(match_any, return __match_any_sync(AllLanes, u32(A) % 5))
INTEGER(match_any_wide, return __match_any_sync(AllLanes, A & 0x100000001))
INTEGER(match_all, int Same;
        const u32 Mask = __match_all_sync(AllLanes, u32(A % 61 == 7), &Same);
        return Mask * 2ULL + Same)
INTEGER(redux_add, return __reduce_add_sync(AllLanes, u32(A)))
INTEGER(redux_min, return __reduce_min_sync(AllLanes, int(A)))
INTEGER(redux_max, return __reduce_max_sync(AllLanes, u32(A) / 3))
INTEGER(redux_and, return __reduce_and_sync(AllLanes, u32(A) | Thread | 64))
INTEGER(redux_or, return __reduce_or_sync(AllLanes, u32(A) & Thread))
INTEGER(redux_xor, return __reduce_xor_sync(AllLanes, u32(A)))
INTEGER(part_of_a_warp, const u32 Mask = __ballot_sync(AllLanes, A & 1);
        if (A & 1) B = __shfl_sync(Mask, B, __ffs(Mask) - 1) +
                       __ballot_sync(Mask, C & 1);
        __syncwarp(); return B + __shfl_xor_sync(AllLanes, B, 1))
#define IN_TILES(Name, ...)                                                    \
  INTEGER(tiles_##Name, const u32 Tile = 0xff << (threadIdx.x & 24);           \
          return __VA_ARGS__)
IN_TILES(shuffle, __shfl_xor_sync(Tile, u32(A), 3, 8))
IN_TILES(ballot, __ballot_sync(Tile, A & 1) & Tile)
IN_TILES(vote, __all_sync(Tile, A % 7))
IN_TILES(match, __match_any_sync(Tile, u32(A) % 3))
IN_TILES(redux, __reduce_add_sync(Tile, u32(A)))
INTEGER(shuffle_after_loop, for (; A % 8; A += 1) B = B * 5 + C;
        return __shfl_down_sync(AllLanes, B, 1))
INTEGER(lane_masks, u32 Below, From;
        asm("mov.u32 %0, %%lanemask_lt; mov.u32 %1, %%lanemask_ge;" : "=r"(
                Below),
            "=r"(From));
        return Below * 3ULL + From)
INTEGER(launch_sizes, return gridDim.x + 10 * gridDim.y + 100 * blockDim.z +
                             1000 * blockIdx.x + threadIdx.y + blockIdx.z)
INTEGER(dynamic_shared_size, u32 Bytes;
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(Bytes)); return Bytes)
INTEGER(barrier_count, return __syncthreads_count(A & 1))
INTEGER(barrier_and, return __syncthreads_and(Thread != 7))
INTEGER(barrier_or, return __syncthreads_or(Thread == 7))
INTEGER(named_barrier, __shared__ u64 Words[1024]; Words[threadIdx.x] = A;
        asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
        return Words[threadIdx.x ^ 33])

// Memory.

__constant__ u32 ConstantTable[8] = {3, 1, 4, 1, 5, 9, 2, 6};
__constant__ double ConstantScales[3] = {0.5, -1.25, 3.1};
__device__ const short GlobalTable[4] = {-2, 7, -1, 8};

INTEGER(constant_memory, return ConstantTable[A % 8] * ConstantTable[5] +
                                s64(ConstantScales[B % 3] * 8))
INTEGER(global_variable, return GlobalTable[A % 4])
INTEGER(narrow_accesses, volatile u64 *Word = Out + Thread; *Word = A;
        ((volatile u8 *)Word)[B % 8] = C; ((volatile u16 *)Word)[C % 4] = B;
        return *Word + ((volatile signed char *)Word)[A % 8] +
               ((volatile short *)Word)[B % 4])
INTEGER(shared_memory, __shared__ uint4 Wide[256]; __shared__ u8 Narrow[256];
        Wide[threadIdx.x] = make_uint4(A, A >> 32, B, C);
        Narrow[threadIdx.x] = C; __syncthreads();
        const uint4 Other = Wide[B % blockDim.x];
        return Other.x + Other.y * 3 + Other.z * 5 + Other.w * 7 +
               Narrow[A % blockDim.x])
INTEGER(dynamic_shared_memory, extern __shared__ u64 Sized[];
        __shared__ u32 Fixed[3]; if (threadIdx.x < 6) Sized[threadIdx.x] = A;
        if (threadIdx.x < 3) Fixed[threadIdx.x] = B; __syncthreads();
        return Sized[B % 6] + Fixed[C % 3])
INTEGER(local_memory, u64 Words[9];
        for (u32 Index = 0; Index < 9; ++Index) Words[Index] = A * Index;
        Words[B % 9] = C; return Words[C % 9])
INTEGER(asynchronous_copy, __shared__ u64 Words[256]; Out[Thread] = A;
        Words[threadIdx.x] = B; __threadfence();
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;"
                     "cp.async.wait_all;" ::"r"(u32(
                         __cvta_generic_to_shared(Words + threadIdx.x))),
                     "l"(Out + Thread), "r"(C & 1 ? 8 : 0) : "memory");
        __syncthreads(); return Words[threadIdx.x ^ 1])

static __device__ __noinline__ u64 exchange(u64 *Word, u64 New) {
  const u64 Old = *Word;
  *Word = New;
  return Old + __isShared(Word) + 2 * __isLocal(Word) + 4 * __isGlobal(Word);
}
INTEGER(generic_addresses, __shared__ u64 Words[256]; u64 Local = A;
        Words[threadIdx.x] = B; Out[Thread] = C;
        u64 *Word = A % 3 == 0   ? &Local
                    : A % 3 == 1 ? Words + threadIdx.x
                                 : Out + Thread;
        const u64 Old = exchange(Word, 5);
        return Old + Local * 3 + Words[threadIdx.x] * 5)

template <typename Type> __device__ bool startsWord(Type Old, u64 Word) {
  u64 Bits = Word;
  memcpy(&Bits, &Old, sizeof(Old));
  return Bits == Word;
}

// Each thread updates a word of its own, so no order of threads shows.
#define ATOMIC_IN(Place, Word, Kind, Type, Name, ...)                          \
  KERNEL(Kind##_##Kind##_exact_##Place##_##Name##_##Type,                      \
         __shared__ u64 Words[256];                                            \
         volatile u64 *Whole = Word; *Whole = A; Type X, Y;                    \
         memcpy(&X, &B, sizeof(X)); memcpy(&Y, &C, sizeof(Y));                 \
         const Type Old = Name((Type *)Whole, __VA_ARGS__);                    \
         return startsWord(Old, A) ? *Whole : 1)
#define ATOMIC(...)                                                            \
  ATOMIC_IN(global, Out + Thread, __VA_ARGS__)                                 \
  ATOMIC_IN(shared, Words + threadIdx.x, __VA_ARGS__)
ATOMIC(int, u32, atomicAdd, X)
ATOMIC(int, u64, atomicAdd, X)
ATOMIC(int, int, atomicMin, X)
ATOMIC(int, u32, atomicMax, X)
ATOMIC(int, s64, atomicMax, X)
ATOMIC(int, u32, atomicAnd, X)
ATOMIC(int, u64, atomicOr, X)
ATOMIC(int, u32, atomicXor, X)
ATOMIC(int, u32, atomicInc, X)
ATOMIC(int, u32, atomicDec, X)
ATOMIC(int, u64, atomicExch, X)
ATOMIC(int, u32, atomicCAS, X, Y)
ATOMIC(int, u64, atomicCAS, X, Y)
ATOMIC(f32, float, atomicAdd, X)
ATOMIC(f64, double, atomicAdd, X)
ATOMIC_IN(generic, C & 8 ? Out + Thread : Words + threadIdx.x, int, u64,
          atomicAdd, X)
KERNEL(f16_f16_exact_atomic_halves, volatile u64 *Word = Out + Thread;
       *Word = u32(A);
       asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(Word),
                    "r"(u32(B)) : "memory");
       return *Word)

// All threads of a block update one word, which ptxas does once for a warp.
#define CONTENDED(Name, Place, Word, ...)                                      \
  INTEGER(contended_##Place##_##Name, __shared__ u64 Shared;                   \
          u64 *Sum = Word; if (threadIdx.x == 0) *Sum = 0; __syncthreads();    \
          if (C & 1) __VA_ARGS__; __syncthreads();                             \
          const u64 Total = *(volatile u64 *)Sum; __syncthreads();             \
          return Total)
#define CONTENDED_IN_BOTH(Name, ...)                                           \
  CONTENDED(Name, global, Out + blockIdx.x * blockDim.x, __VA_ARGS__)          \
  CONTENDED(Name, shared, &Shared, __VA_ARGS__)
CONTENDED_IN_BOTH(count, atomicAdd((u32 *)Sum + 1, atomicAdd((u32 *)Sum, 1)))
CONTENDED_IN_BOTH(increment, atomicAdd((u32 *)Sum + (A & 1), 1))
CONTENDED_IN_BOTH(add, atomicAdd((u32 *)Sum, u32(A)))
CONTENDED_IN_BOTH(add_wide, atomicAdd(Sum, A))
CONTENDED_IN_BOTH(maximum, atomicMax((int *)Sum, int(A) / 5))
CONTENDED_IN_BOTH(add_floats, atomicAdd((float *)Sum, A % 64))

// Control.

static __device__ __noinline__ u64 fibonacci(u32 Number) {
  return Number < 2 ? Number : fibonacci(Number - 1) + fibonacci(Number - 2);
}
static __device__ __noinline__ u64 triple(u64 Word) { return Word * 3; }
static __device__ __noinline__ u64 halve(u64 Word) { return Word / 2; }
static __device__ __forceinline__ u64 choose(u64 A, u64 B, u64 C) {
  u64 Result;
  asm("{ cases: .branchtargets sum, product, difference;"
      "brx.idx %1, cases;"
      "sum: add.u64 %0, %2, %3; bra done;"
      "product: mul.lo.u64 %0, %2, %3; bra done;"
      "difference: sub.u64 %0, %2, %3; done: }"
      : "=l"(Result)
      : "r"(u32(A % 3)), "l"(B), "l"(C));
  return Result;
}
static __device__ __forceinline__ u64 search(u64 A, u64 B, u64 C) {
  for (u32 Outer = 0; Outer < A % 5; ++Outer)
    for (u32 Inner = 0; Inner < B % 7; ++Inner) {
      C = C * 6364136223846793005 + 1;
      if (C >> 60 == 3)
        return C + Outer;
      if (C >> 61 == 2)
        break;
    }
  return triple(C);
}
KERNEL(int_int_machine_recursion, return fibonacci(A % 7))
KERNEL(int_int_machine_function_pointer, u64 (*volatile Function)(u64) = A & 1 ? triple : halve;
        return Function(B))
INTEGER(jump_table, return choose(A, B, C))
INTEGER(uniform_jump_table, return choose(blockIdx.x, B, C))
INTEGER(nested_loops, return __shfl_xor_sync(AllLanes, search(A, B, C), 1))
INTEGER(uniform_arithmetic, const u64 Wide = blockIdx.x * 0x123456789ULL;
        u64 Sum = A;
        for (u32 Step = 0; Step < gridDim.x + blockIdx.x; ++Step) Sum +=
        (Wide << Step) + __popc(Step ^ blockIdx.x) + min(Step, blockIdx.x);
        return Sum)
INTEGER(uniform_floats, const float X = blockIdx.x, Y = gridDim.x;
        const float Z = __fmaf_rn(X, 0.3f, __fmul_rn(Y, __fadd_rn(X, -1.7f)));
        return A + int(Z > 9 ? fmaxf(Z, 20) : floorf(Z)))
INTEGER(assertion_and_printing, assert(Thread < 1 << 20);
        if (Thread == 5) printf("%d %s\n", int(A), "words"); return B)
