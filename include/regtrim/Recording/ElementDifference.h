// How two values are compared. The GPU runs this, and the tests on the host.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define REGTRIM_ANYWHERE __host__ __device__ inline
#else
#define REGTRIM_ANYWHERE inline
#endif

namespace regtrim {

/// No tolerance applies to an integer or to memory of unknown type.
enum class ElementType : int {
  Unknown,
  Half,
  BFloat,
  Float,
  Double,
  Int8,
  Int16,
  Int32,
  Int64
};

/// A value may be off by Absolute + Relative * |expected|.
struct Tolerance {
  double Relative, Absolute;
};

struct DifferenceTally {
  unsigned long long Differing, BeyondTolerance;
  double LargestAbsolute, LargestRelative;
};

REGTRIM_ANYWHERE unsigned sizeOf(ElementType Type) {
  const unsigned Sizes[] = {1, 2, 2, 4, 8, 1, 2, 4, 8};
  return Sizes[static_cast<int>(Type)];
}

REGTRIM_ANYWHERE bool isFloating(ElementType Type) {
  return Type >= ElementType::Half && Type <= ElementType::Double;
}

REGTRIM_ANYWHERE double halfValue(uint64_t Bits) {
  const int Exponent = static_cast<int>(Bits >> 10 & 31);
  const int Fraction = static_cast<int>(Bits & 1023);
  double Size =
      ldexp(Exponent ? 1024.0 + Fraction : 2.0 * Fraction, Exponent - 25);
  if (Exponent == 31)
    Size = Fraction ? NAN : INFINITY;
  return Bits >> 15 ? -Size : Size;
}

REGTRIM_ANYWHERE double valueOf(ElementType Type, uint64_t Bits) {
  if (Type == ElementType::Half)
    return halfValue(Bits);
  if (Type == ElementType::Double) {
    double Value;
    memcpy(&Value, &Bits, sizeof Value);
    return Value;
  }
  const uint32_t Word =
      static_cast<uint32_t>(Type == ElementType::BFloat ? Bits << 16 : Bits);
  float Value;
  memcpy(&Value, &Word, sizeof Value);
  return Value;
}

/// Adds one element, given as its bits, to \p Tally.
REGTRIM_ANYWHERE void tallyElement(ElementType Type, uint64_t ExpectedBits,
                                   uint64_t ActualBits, Tolerance Allowed,
                                   DifferenceTally &Tally) {
  if (ExpectedBits == ActualBits)
    return;
  ++Tally.Differing;
  if (!isFloating(Type)) {
    ++Tally.BeyondTolerance;
    return;
  }
  const double Expected = valueOf(Type, ExpectedBits);
  const double Actual = valueOf(Type, ActualBits);
  // Zeros of either sign, and any two NaNs, are within any tolerance but none.
  if (Expected == Actual || (isnan(Expected) && isnan(Actual))) {
    Tally.BeyondTolerance += Allowed.Relative == 0 && Allowed.Absolute == 0;
    return;
  }
  const bool Finite = isfinite(Expected) && isfinite(Actual);
  const double Error = Finite ? fabs(Actual - Expected) : INFINITY;
  Tally.LargestAbsolute = fmax(Tally.LargestAbsolute, Error);
  Tally.LargestRelative =
      fmax(Tally.LargestRelative, Finite ? Error / fabs(Expected) : INFINITY);
  if (!Finite || Error > Allowed.Absolute + (Allowed.Relative * fabs(Expected)))
    ++Tally.BeyondTolerance;
}

} // namespace regtrim
