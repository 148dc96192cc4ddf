// The float instructions, rounded as IEEE 754 says. The CPU computes the common
// forms, and APFloat the other roundings and the 16-bit types.
#include "Arithmetic.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/bit.h"

#include <cmath>
#include <numbers>

using namespace llvm;

namespace regtrim::emu {
namespace {

const fltSemantics &semanticsOf(Type Of) {
  return Of == Type::F64   ? APFloat::IEEEdouble()
         : Of == Type::F32 ? APFloat::IEEEsingle()
         : Of == Type::F16 ? APFloat::IEEEhalf()
                           : APFloat::BFloat();
}

RoundingMode modeOf(Rounding Round) {
  return Round == Rounding::Nearest      ? RoundingMode::NearestTiesToEven
         : Round == Rounding::TowardZero ? RoundingMode::TowardZero
         : Round == Rounding::Down       ? RoundingMode::TowardNegative
                                         : RoundingMode::TowardPositive;
}

APFloat fromBits(uint64_t Bits, Type Of) {
  return {semanticsOf(Of), APInt(bitsOf(Of), Bits & maxUIntN(bitsOf(Of)))};
}

uint64_t toBits(const APFloat &Value) {
  return Value.bitcastToAPInt().getZExtValue();
}

/// Exact, since every type fits in a double.
double toDouble(uint64_t Bits, Type Of) {
  return Of == Type::F64   ? bit_cast<double>(Bits)
         : Of == Type::F32 ? bit_cast<float>(Lo_32(Bits))
                           : fromBits(Bits, Of).convertToDouble();
}

uint64_t fromDouble(double Value, Type Of, Rounding Round = Rounding::Nearest) {
  if (Of == Type::F64)
    return bit_cast<uint64_t>(Value);
  if (Of == Type::F32 && Round == Rounding::Nearest)
    return bit_cast<uint32_t>(static_cast<float>(Value));
  APFloat Narrow(Value);
  bool IsInexact = false;
  Narrow.convert(semanticsOf(Of), modeOf(Round), &IsInexact);
  return toBits(Narrow);
}

uint64_t flush(uint64_t Bits, Type Of) {
  return Of != Type::F64 && !(Bits & infinityOf(Of)) ? Bits & signBit(Of)
                                                     : Bits;
}

template <typename Float> Float compute(Op Does, Float A, Float B, Float C) {
  return Does == Op::Add           ? A + B
         : Does == Op::Multiply    ? A * B
         : Does == Op::MultiplyAdd ? std::fma(A, B, C)
                                   : A / B;
}

uint64_t basicOperation(Op Does, const Instruction &Step, uint64_t A,
                        uint64_t B, uint64_t C) {
  const Type Of = Step.Of;
  if (Step.Round == Rounding::Nearest && Of == Type::F64)
    return bit_cast<uint64_t>(compute(
        Does, bit_cast<double>(A), bit_cast<double>(B), bit_cast<double>(C)));
  if (Step.Round == Rounding::Nearest && Of == Type::F32)
    return bit_cast<uint32_t>(compute(Does, bit_cast<float>(Lo_32(A)),
                                      bit_cast<float>(Lo_32(B)),
                                      bit_cast<float>(Lo_32(C))));
  APFloat Value = fromBits(A, Of);
  const APFloat Second = fromBits(B, Of);
  const RoundingMode Mode = modeOf(Step.Round);
  if (Does == Op::Add)
    Value.add(Second, Mode);
  else if (Does == Op::Multiply)
    Value.multiply(Second, Mode);
  else if (Does == Op::MultiplyAdd)
    Value.fusedMultiplyAdd(Second, fromBits(C, Of), Mode);
  else
    Value.divide(Second, Mode);
  return toBits(Value);
}

uint64_t squareRoot(uint64_t Bits, Type Of, Rounding Round) {
  const double Square = toDouble(Bits, Of);
  const uint64_t Nearest = fromDouble(std::sqrt(Square), Of);
  if (Round == Rounding::Nearest || Square <= 0 || !std::isfinite(Square))
    return Nearest;
  // Scaling keeps the error of a tiny root from underflowing.
  const int Scale = Square < 1 ? 200 : 0;
  const double Root = std::ldexp(toDouble(Nearest, Of), Scale);
  const double Excess = std::fma(Root, Root, -std::ldexp(Square, 2 * Scale));
  return Round == Rounding::Up ? Nearest + (Excess < 0)
                               : Nearest - (Excess > 0);
}

double integral(double Value, Rounding Round) {
  return Round == Rounding::Nearest      ? std::nearbyint(Value)
         : Round == Rounding::TowardZero ? std::trunc(Value)
         : Round == Rounding::Down       ? std::floor(Value)
                                         : std::ceil(Value);
}

uint64_t toInteger(const Instruction &Step, uint64_t Bits) {
  const unsigned Width = bitsOf(Step.Of);
  if (isNaN(Bits, Step.From))
    return Step.From == Type::F64 || Width == 64 ? signBit(Step.Of) : 0;
  const double Whole = integral(toDouble(Bits, Step.From), Step.Round);
  const unsigned Digits = Width - isSigned(Step.Of);
  const double End = std::ldexp(1.0, static_cast<int>(Digits));
  if (Whole >= End)
    return maxUIntN(Digits);
  if (Whole >= 0)
    return static_cast<uint64_t>(Whole);
  return isSigned(Step.Of) ? static_cast<int64_t>(std::max(Whole, -End)) : 0;
}

uint64_t fromInteger(const Instruction &Step, uint64_t Bits) {
  const uint64_t Value = extend(Bits, Step.From);
  if (bitsOf(Step.From) < 64)
    return fromDouble(static_cast<double>(static_cast<int64_t>(Value)), Step.Of,
                      Step.Round);
  APFloat Result(semanticsOf(Step.Of));
  Result.convertFromAPInt(APInt(64, Value), isSigned(Step.From),
                          modeOf(Step.Round));
  return toBits(Result);
}

double approximated(Function Which, double X) {
  constexpr double Turn = 2 * std::numbers::pi;
  switch (Which) {
  case Function::Reciprocal:
    return 1 / X;
  case Function::ReciprocalRoot:
    return 1 / std::sqrt(X);
  case Function::Root:
    return std::sqrt(X);
  case Function::Exp2:
    return std::exp2(X);
  case Function::Log2:
    return std::log2(X);
  case Function::Sine:
    return std::sin(Turn * std::fmod(X, 1));
  case Function::Cosine:
    return std::cos(Turn * std::fmod(X, 1));
  case Function::Tanh:
    return std::tanh(X);
  }
  llvm_unreachable("every function is handled");
}

uint64_t approximate(const Instruction &Step, uint64_t Bits) {
  const Type Of = Step.Of;
  const uint64_t Kept = Of == Type::F64 ? ~0ULL << 32 : ~0ULL;
  auto Trim = [&](uint64_t Value) {
    if (bitsOf(Of) == 16 || Step.Approximates == Function::Tanh)
      return Value;
    return Value & (Value & infinityOf(Of) ? Kept : signBit(Of));
  };
  return Trim(fromDouble(
      approximated(Step.Approximates, toDouble(Trim(Bits), Of)), Of));
}

uint64_t extreme(const Instruction &Step, uint64_t A, uint64_t B) {
  const Relation Found = relate(Step, A, B);
  if (Found == Unordered)
    return isNaN(A, Step.Of) ? B : A;
  const bool IsLess = Found == Equal ? A & signBit(Step.Of) : Found == Less;
  return IsLess == (Step.Does == Op::Minimum) ? A : B;
}

} // namespace

uint64_t roundedProduct(const Instruction &Step, uint64_t A, uint64_t B) {
  auto Flush = [&](uint64_t Bits) {
    return Step.FlushesSubnormals ? flush(Bits, Step.Of) : Bits;
  };
  return Flush(basicOperation(Op::Multiply, Step, Flush(A), Flush(B), 0));
}

uint64_t evaluateFloat(const Instruction &Step, uint64_t A, uint64_t B,
                       uint64_t C) {
  const Type Of = Step.Of, From = argumentType(Step);
  if (Step.FlushesSubnormals && isFloat(From))
    A = flush(A, From), B = flush(B, From), C = flush(C, From);
  uint64_t Result = 0;
  switch (Step.Does) {
  case Op::Add:
  case Op::Multiply:
  case Op::MultiplyAdd:
  case Op::Divide:
    Result =
        Step.RoundsProduct
            ? basicOperation(Op::Add, Step, roundedProduct(Step, A, B), C, 0)
            : basicOperation(Step.Does, Step, A, B, C);
    break;
  case Op::Minimum:
  case Op::Maximum:
    Result = extreme(Step, A, B) & maxUIntN(bitsOf(Of));
    break;
  case Op::Convert:
    if (!isFloat(Of))
      return extend(toInteger(Step, A), Of);
    Result = isFloat(From) ? fromDouble(toDouble(A, From), Of, Step.Round)
                           : fromInteger(Step, A);
    break;
  case Op::RoundToIntegral:
    Result = fromDouble(integral(toDouble(A, Of), Step.Round), Of);
    break;
  case Op::SquareRoot:
    Result = squareRoot(A, Of, Step.Round);
    break;
  case Op::Approximate:
    Result = approximate(Step, A);
    break;
  default:
    llvm_unreachable("the translators give no float type to this operation");
  }
  if (Step.FlushesSubnormals && (Step.Does != Op::Convert || Of == Type::F32))
    Result = flush(Result, Of);
  if (Step.Saturates)
    return isNaN(Result, Of) || Result & signBit(Of)
               ? 0
               : std::min(Result, fromDouble(1, Of));
  // The GPU keeps the payload of a double's NaN. This does not follow it there.
  if (isNaN(Result, Of))
    return Of == Type::F64 ? 0xfff8ULL << 48 : signBit(Of) - 1;
  return Result;
}

} // namespace regtrim::emu
