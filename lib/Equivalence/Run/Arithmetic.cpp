// The integer instructions, and the choice between them and the float ones.
#include "Arithmetic.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

bool isLess(uint64_t A, uint64_t B, Type Of) {
  return isSigned(Of) ? static_cast<int64_t>(A) < static_cast<int64_t>(B)
                      : A < B;
}

uint64_t multiplyHigh(uint64_t A, uint64_t B, Type Of) {
  if (bitsOf(Of) < 64)
    return A * B >> bitsOf(Of);
  const APInt First(64, A), Second(64, B);
  return (isSigned(Of) ? APIntOps::mulhs(First, Second)
                       : APIntOps::mulhu(First, Second))
      .getZExtValue();
}

uint64_t divide(uint64_t A, uint64_t B, Type Of) {
  if (!B)
    return ~0ULL;
  if (!isSigned(Of))
    return A / B;
  return B == ~0ULL ? -A : static_cast<int64_t>(A) / static_cast<int64_t>(B);
}

uint64_t shiftRight(uint64_t A, uint32_t Count, Type Of) {
  if (isSigned(Of))
    return static_cast<int64_t>(A) >> std::min(Count, 63U);
  return Count < 64 ? A >> Count : 0;
}

uint64_t lookUp(uint64_t A, uint64_t B, uint64_t C, uint64_t Table) {
  uint64_t Result = 0;
  for (unsigned Row = 0; Row < 8; ++Row)
    if (Table >> Row & 1)
      Result |= (Row & 4 ? A : ~A) & (Row & 2 ? B : ~B) & (Row & 1 ? C : ~C);
  return Result;
}

uint64_t permute(uint32_t A, uint32_t B, uint64_t Choices) {
  uint64_t Result = 0;
  for (unsigned Place = 0; Place < 4; ++Place, Choices >>= 4) {
    const uint64_t Byte = Make_64(B, A) >> 8 * (Choices & 7) & 0xff;
    Result |= (Choices & 8 ? (Byte >> 7) * 0xff : Byte) << 8 * Place;
  }
  return Result;
}

uint64_t convertInteger(const Instruction &Step, uint64_t Bits) {
  const uint64_t Value = extend(Bits, Step.From);
  if (!Step.Saturates)
    return Value;
  const unsigned Width = bitsOf(Step.Of);
  if (isSigned(Step.From) && static_cast<int64_t>(Value) < 0)
    return isSigned(Step.Of) ? std::max<int64_t>(Value, minIntN(Width)) : 0;
  return std::min<uint64_t>(Value, maxUIntN(Width - isSigned(Step.Of)));
}

uint64_t evaluateRareInteger(const Instruction &Step, uint64_t A, uint64_t B,
                             uint64_t C) {
  const Type Of = Step.Of;
  switch (Step.Does) {
  case Op::Divide:
    return divide(A, B, Of);
  case Op::Remainder:
    return B ? A - divide(A, B, Of) * B : ~0ULL;
  case Op::Minimum:
    return isLess(A, B, Of) ? A : B;
  case Op::Maximum:
    return isLess(A, B, Of) ? B : A;
  case Op::MultiplyHigh:
    return multiplyHigh(A, B, Of);
  case Op::Lookup:
    return lookUp(A, B, C, Step.Offset);
  case Op::Permute:
    return permute(A, B, C);
  case Op::CountOnes:
    return popcount(A & maxUIntN(bitsOf(Of)));
  case Op::HighestOne:
    return bit_width(A & maxUIntN(bitsOf(Of))) - 1ULL;
  case Op::ReverseBits:
    return reverseBits(A) >> (64 - bitsOf(Of));
  default:
    llvm_unreachable("the translators give no integer type to this operation");
  }
}

} // namespace

Relation relate(const Instruction &Step, uint64_t A, uint64_t B) {
  const Type Of = Step.Of;
  if (!isFloat(Of)) {
    A = extend(A, Of), B = extend(B, Of);
    return A == B ? Equal : isLess(A, B, Of) ? Less : Greater;
  }
  if (isNaN(A, Of) || isNaN(B, Of))
    return Unordered;
  auto Rank = [&](uint64_t Bits) {
    int64_t Size = magnitudeOf(Bits, Of);
    if (Step.FlushesSubnormals && !(Size & infinityOf(Of)))
      Size = 0;
    return Bits & signBit(Of) ? -Size : Size;
  };
  return Rank(A) == Rank(B) ? Equal : Rank(A) < Rank(B) ? Less : Greater;
}

void evaluate(const Instruction &Step, const Arguments &In, unsigned Count,
              Lanes &Out) {
  assert(isArithmetic(Step.Does) && Count <= WarpLanes);
  const Type Of = Step.Of;
  auto Each = [&](auto Compute) {
    for (unsigned Lane = 0; Lane < Count; ++Lane)
      Out[Lane] = Compute(In[0][Lane], In[1][Lane], In[2][Lane]);
  };
  auto EachInteger = [&](auto Compute) {
    Each([&](uint64_t A, uint64_t B, uint64_t) {
      return extend(Compute(A, B), Of);
    });
  };
  using U = uint64_t;
  switch (Step.Does) {
  case Op::Move:
    return Each([](U A, U, U) { return A; });
  case Op::Select:
    return Each([](U A, U B, U C) { return C ? A : B; });
  case Op::Pack:
    return Each([](U A, U B, U) { return Make_64(B, A); });
  case Op::Compare:
    return Each(
        [&](U A, U B, U) { return (relate(Step, A, B) & Step.Accepts) != 0; });
  default:
    break;
  }
  if (isFloat(Of) || isFloat(argumentType(Step)))
    return Each([&](U A, U B, U C) { return evaluateFloat(Step, A, B, C); });
  switch (Step.Does) {
  case Op::Add:
    return EachInteger(std::plus());
  case Op::Subtract:
    return EachInteger(std::minus());
  case Op::Multiply:
    return EachInteger(std::multiplies());
  case Op::And:
    return EachInteger(std::bit_and());
  case Op::Or:
    return EachInteger(std::bit_or());
  case Op::Xor:
    return EachInteger(std::bit_xor());
  case Op::ShiftLeft:
    return EachInteger([](U A, uint32_t B) { return B < 64 ? A << B : 0; });
  case Op::ShiftRight:
    return EachInteger(
        [&](U A, U B) { return shiftRight(extend(A, Of), B, Of); });
  case Op::Convert:
    return EachInteger([&](U A, U) { return convertInteger(Step, A); });
  default:
    return Each([&](U A, U B, U C) {
      return extend(evaluateRareInteger(Step, extend(A, Of), extend(B, Of), C),
                    Of);
    });
  }
}

uint64_t applyUpdate(const Instruction &Step, uint64_t Old, uint64_t B,
                     uint64_t C) {
  const bool IsEqual = relate(Step, Old, B) == Equal;
  const bool IsLess = relate(Step, Old, B) == Less;
  switch (Step.Updates) {
  case Update::Add:
    return isFloat(Step.Of)
               ? evaluateFloat({.Does = Op::Add,
                                .Of = Step.Of,
                                .FlushesSubnormals = Step.FlushesSubnormals},
                               Old, B, 0)
               : Old + B;
  case Update::Minimum:
    return IsLess ? Old : B;
  case Update::Maximum:
    return IsLess ? B : Old;
  case Update::And:
    return Old & B;
  case Update::Or:
    return Old | B;
  case Update::Xor:
    return Old ^ B;
  case Update::Increment:
    return IsLess ? Old + 1 : 0;
  case Update::Decrement:
    return Old && (IsLess || IsEqual) ? Old - 1 : B;
  case Update::Exchange:
    return B;
  case Update::CompareAndSwap:
    return IsEqual ? C : Old;
  }
  llvm_unreachable("every update is handled");
}

} // namespace regtrim::emu
