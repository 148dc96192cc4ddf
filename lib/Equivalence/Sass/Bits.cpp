// Moves, logic, shifts and bit fields, on registers and on predicates.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

constexpr uint32_t AllOnes = ~0U;

void translateMove(Translator &T) {
  const unsigned Bits = T.take("64") ? 64 : 32;
  const Operand Result = T.result(Bits);
  T.set(Result, T.integer(Bits));
}

void translateSelect(Translator &T) {
  const Type Of = T.take("64") ? Type::U64 : U32;
  const Operand Result = T.result(bitsOf(Of)), A = T.integer(bitsOf(Of)),
                B = T.integer(bitsOf(Of));
  T.set(Result, T.select(T.predicate(), A, B, Of));
}

Operand lookUp(Translator &T, std::array<Operand, 3> Args, uint64_t Table) {
  T.require(isUInt<8>(Table));
  return T.compute({.Does = Op::Lookup,
                    .Args = Args,
                    .Offset = static_cast<uint8_t>(Table)});
}

/// A predicate for a result says whether any bit is set.
void translateLogic(Translator &T) {
  T.require(T.take("LUT"));
  const bool NeedsBoth = T.take("PAND");
  const Operand IsNotZero =
      T.nextIsPredicate() ? T.predicateResult() : Operand();
  const Operand Result = T.result();
  const std::array Args{T.integer(), T.integer(), T.integer()};
  const Operand Value = lookUp(T, Args, T.immediate());
  const Predicate Other = T.predicate();
  if (IsNotZero.exists()) {
    const Operand Any = T.compare(U32, Less | Greater, Value, number(0));
    T.set(IsNotZero, NeedsBoth ? T.select(Other, Any, number(0))
                               : T.select(Other, number(1), Any));
  }
  T.set(Result, Value);
}

/// Each of the two results has a table of its own.
void translatePredicateLogic(Translator &T) {
  T.require(T.take("LUT"));
  const std::array Results{T.predicateResult(), T.predicateResult()};
  std::array<Operand, 3> Args;
  for (Operand &Each : Args)
    Each = T.takeSuffix(".SIGN") ? T.field(U32, T.integer(), 31, 1)
                                 : T.valueOf(T.predicate());
  std::array<Operand, 2> Values;
  for (const auto [Result, Value] : zip(Results, Values))
    if (const uint64_t Table = T.immediate(); Result.exists())
      Value = T.compute(Op::And, U32, lookUp(T, Args, Table), number(1));
  for (const auto [Result, Value] : zip(Results, Values))
    T.set(Result, Value);
}

/// The first of the predicates that `PR` or `UPR` stands for.
uint32_t takePredicateFile(Translator &T) {
  const StringRef Name = T.text();
  T.require(Name == "PR" || Name == "UPR");
  return Name == "PR" ? Predicates : UniformPredicates;
}

constexpr unsigned PredicateCount = 7;

void translatePredicatesToBits(Translator &T) {
  const unsigned First =
      T.take<unsigned>({{"B1", 8}, {"B2", 16}, {"B3", 24}}).value_or(0);
  const Operand Result = T.result();
  const uint32_t File = takePredicateFile(T);
  const Operand Others = T.integer();
  const uint64_t Mask = T.immediate();
  T.require(isUInt<PredicateCount>(Mask));
  Operand Value = T.compute(Op::And, U32, Others, number(~(Mask << First)));
  for (unsigned Bit = 0; Bit < PredicateCount; ++Bit)
    if (Mask >> Bit & 1)
      Value = T.compute(Op::Or, U32, Value,
                        T.compute(Op::ShiftLeft, U32, Operand::reg(File + Bit),
                                  number(First + Bit)));
  T.set(Result, Value);
}

void translateBitsToPredicates(Translator &T) {
  const uint32_t File = takePredicateFile(T);
  const unsigned First = T.takePart();
  const Operand Value = T.integer();
  const uint64_t Mask = T.hasOperand() ? T.immediate() : AllOnes;
  for (unsigned Bit = 0; Bit < PredicateCount; ++Bit)
    if (Mask >> Bit & 1)
      T.set(Operand::reg(File + Bit), T.field(U32, Value, First + Bit, 1));
}

/// A count of bits wraps around with the modifier W.
Operand takeCount(Translator &T, bool Wraps, unsigned Bits = 32) {
  const Operand Count = T.integer();
  return Wraps ? T.compute(Op::And, U32, Count, number(Bits - 1)) : Count;
}

/// Shifts the 64 bits of C:A by B, and keeps one half. The type gives the
/// greatest count and the sign.
void translateFunnelShift(Translator &T) {
  const Op Does = T.need<Op>({{"L", Op::ShiftLeft}, {"R", Op::ShiftRight}});
  const Type Of = T.takeIntegerType().value_or(Type::U8);
  T.require(bitsOf(Of) >= 32);
  const bool Wraps = T.take("W"), KeepsHigh = T.take("HI");
  const Operand Result = T.result(), Low = T.integer();
  Operand Count = takeCount(T, Wraps, bitsOf(Of));
  const Operand High = T.integer();
  if (KeepsHigh == (Does == Op::ShiftRight))
    return T.set(Result, T.compute(Does, isSigned(Of) ? Type::S32 : U32,
                                   KeepsHigh ? High : Low, Count));
  if (bitsOf(Of) == 32 && !Wraps)
    Count = Count.isRegister() ? T.compute(Op::Minimum, U32, Count, number(32))
                               : number(std::min<uint64_t>(Count.Value, 32));
  const Operand Both =
      T.compute(Does, isSigned(Of) ? Type::S64 : Type::U64,
                T.compute(Op::Pack, Type::U64, Low, High), Count);
  T.set(Result, KeepsHigh ? highHalf(Both) : lowHalf(Both));
}

void translatePermute(Translator &T) {
  const Operand Result = T.result(), Low = T.integer(), Picks = T.integer();
  T.set(Result, T.compute(Op::Permute, U32, Low, T.integer(), Picks));
}

Operand lowOnes(Translator &T, Operand Count) {
  return T.compute(Op::Subtract, U32,
                   T.compute(Op::ShiftLeft, U32, number(1), Count), number(1));
}

void translateMask(Translator &T) {
  const bool Wraps = T.take("W");
  const Operand Result = T.result(), First = takeCount(T, Wraps);
  T.set(Result,
        T.compute(Op::ShiftLeft, U32, lowOnes(T, takeCount(T, Wraps)), First));
}

/// Extends the low B bits of A. No bits at all give zero.
void translateExtend(Translator &T) {
  const bool Wraps = T.take("W");
  const Type Of = T.take("U32") ? U32 : Type::S32;
  const Operand Result = T.result(), Value = T.integer();
  const Operand Kept =
      T.compute(Op::Minimum, U32, takeCount(T, Wraps), number(32));
  const Operand Others = T.compute(Op::Subtract, U32, number(32), Kept);
  T.set(Result, T.compute(Op::ShiftRight, Of,
                          T.compute(Op::ShiftLeft, Of, Value, Others), Others));
}

Operand takeInvertible(Translator &T) {
  const Term Found = T.term();
  T.require(Found.Is != Term::Sign::Minus);
  return Found.Is == Term::Sign::Plus
             ? Found.Value
             : T.compute(Op::Xor, U32, Found.Value, number(AllOnes));
}

void translateUnary(Translator &T, Op Does) {
  const Operand Result = T.result();
  T.set(Result, T.compute(Does, U32, takeInvertible(T)));
}

/// The highest bit that differs from the sign. SH counts it from the top.
void translateLeadingOne(Translator &T) {
  const Operand Result = T.result();
  Operand Value = takeInvertible(T);
  if (!T.take("U32"))
    Value = T.compute(Op::Xor, U32, Value, T.field(Type::S32, Value, 31, 1));
  Operand Position = T.compute(Op::HighestOne, U32, Value);
  if (T.take("SH"))
    Position = T.select({T.compare(U32, Equal, Value, number(0))}, Position,
                        T.compute(Op::Subtract, U32, number(31), Position));
  T.set(Result, Position);
}

} // namespace

Handler bitsHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Case("MOV", translateMove)
      .Case("SEL", translateSelect)
      .Case("LOP3", translateLogic)
      .Case("PLOP3", translatePredicateLogic)
      .Cases({"P2R", "UP2UR"}, translatePredicatesToBits)
      .Cases({"R2P", "UR2UP"}, translateBitsToPredicates)
      .Case("SHF", translateFunnelShift)
      .Case("PRMT", translatePermute)
      .Case("BMSK", translateMask)
      .Case("SGXT", translateExtend)
      .Case("POPC", [](Translator &T) { translateUnary(T, Op::CountOnes); })
      .Case("BREV", [](Translator &T) { translateUnary(T, Op::ReverseBits); })
      .Case("FLO", translateLeadingOne)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
