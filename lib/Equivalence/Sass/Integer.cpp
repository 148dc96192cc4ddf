// Integer arithmetic. A subtraction is the addition of the inverted operand and
// one, so its carry is set when it does not borrow.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

using Sign = Term::Sign;
using Terms = SmallVector<Term, 5>;

Type unsignedType(unsigned Bits) { return Bits == 64 ? Type::U64 : U32; }

Operand inverted(Translator &T, Type Of, Operand Value) {
  const uint64_t Ones = maskTrailingOnes<uint64_t>(bitsOf(Of));
  return Value.isRegister() ? T.compute(Op::Xor, Of, Value, number(Ones))
                            : number(Value.Value ^ Ones);
}

Operand add(Translator &T, Type Of, ArrayRef<Term> All) {
  Operand Sum = number(0);
  for (const Term &Each : All) {
    const Operand Value =
        Each.Is == Sign::Inverted ? inverted(T, Of, Each.Value) : Each.Value;
    if (Each.Is != Sign::Minus && !isNumber(Value, 0))
      Sum = isNumber(Sum, 0) ? Value : T.compute(Op::Add, Of, Sum, Value);
  }
  for (const Term &Each : All)
    if (Each.Is == Sign::Minus && !isNumber(Each.Value, 0))
      Sum = T.compute(Op::Subtract, Of, Sum, Each.Value);
  return Sum;
}

/// A sum of three terms may carry twice, and sets a predicate for each time.
Operand addWithCarries(Translator &T, Type Of, ArrayRef<Term> All,
                       ArrayRef<Operand> Carries) {
  if (Carries.empty())
    return add(T, Of, All);
  Terms Positive;
  for (const Term &Each : All) {
    Positive.push_back(
        {Each.Is == Sign::Plus ? Each.Value : inverted(T, Of, Each.Value)});
    if (Each.Is == Sign::Minus)
      Positive.push_back({number(1)});
  }
  if (Of == U32) {
    Operand Sum = add(T, Type::U64, Positive);
    if (!Sum.IsWide)
      Sum = T.compute(Op::Move, Type::U64, Sum);
    for (const auto [Count, Carry] : enumerate(Carries))
      T.emit({.Does = Op::Compare,
              .Of = Type::U64,
              .Result = Carry,
              .Args = {Sum, number((Count + 1) << 32)},
              .Accepts = Greater | Equal});
    return lowHalf(Sum);
  }
  Operand Sum = Positive.front().Value, Count = number(0);
  for (const Term &Each : drop_begin(Positive)) {
    Sum = T.compute(Op::Add, Of, Sum, Each.Value);
    Count = add(T, U32, {{Count}, {T.compare(Of, Less, Sum, Each.Value)}});
  }
  for (const auto [Fewer, Carry] : enumerate(Carries))
    T.set(Carry, T.compare(U32, Greater, Count, number(Fewer)));
  return Sum;
}

/// The modifier X adds the predicates that end the instruction.
void takeCarriesIn(Translator &T, Terms &Into) {
  if (T.take("X"))
    while (T.nextIsPredicate())
      Into.push_back({T.valueOf(T.predicate())});
}

void translateSum(Translator &T, unsigned Count) {
  const unsigned Bits = T.take("64") ? 64 : 32;
  const Operand Result = T.result(Bits);
  const auto Carries = T.predicateResults();
  Terms All;
  while (All.size() < Count)
    All.push_back(T.term(Bits));
  takeCarriesIn(T, All);
  T.set(Result, addWithCarries(T, unsignedType(Bits), All, Carries));
}

Operand widen(Translator &T, Type From, Operand Value) {
  if (!isSigned(From))
    return Value;
  return Value.isRegister() ? T.convert(Type::S64, From, Value)
                            : number(SignExtend64<32>(Value.Value));
}

void translateVectorAdd(Translator &T) {
  const bool Saturates = T.take("ISAT");
  T.require(T.take("S32") == Saturates);
  const Operand Result = T.result();
  Terms All{T.term(), T.term()};
  if (!Saturates)
    return T.set(Result, add(T, U32, All));
  for (Term &Each : All)
    Each.Value = widen(T, Type::S32, Each.Value);
  T.set(Result, T.compute({.Does = Op::Convert,
                           .Of = Type::S32,
                           .Args = {add(T, Type::U64, All)},
                           .From = Type::S64,
                           .Saturates = true}));
}

/// With WIDE or HI, the third operand has 64 bits.
void translateMultiplyAdd(Translator &T) {
  T.ignore({"MOV", "IADD", "SHL"});
  const Type Factors = T.take("U32") ? U32 : Type::S32;
  const bool IsWide = T.take("WIDE"), IsHigh = !IsWide && T.take("HI");
  const Type Of = IsWide || IsHigh ? Type::U64 : U32;
  const Operand Result = T.result(IsWide ? 64 : 32);
  const auto Carries = T.predicateResults();
  Operand A = T.integer(), B = T.integer();
  if (Of == Type::U64) {
    A = widen(T, Factors, A);
    B = widen(T, Factors, B);
  }
  Terms All{{isNumber(A, 0) || isNumber(B, 1)
                 ? A
                 : T.compute(Op::Multiply, Of, A, B)},
            T.term(bitsOf(Of))};
  takeCarriesIn(T, All);
  const Operand Sum = addWithCarries(T, Of, All, Carries);
  T.set(Result, IsHigh ? highHalf(Sum) : Sum);
}

/// Adds B to A shifted left. With HI, it adds the high half of C:A so shifted.
/// A sign in front of A applies after the shift.
void translateShiftAndAdd(Translator &T) {
  const bool IsHigh = T.take("HI"), ExtendsSign = IsHigh && T.take("SX32");
  const Operand Result = T.result();
  const auto Carries = T.predicateResults();
  Terms All{T.term(), T.term()};
  Operand &Shifted = All.front().Value;
  if (IsHigh)
    Shifted = ExtendsSign
                  ? widen(T, Type::S32, Shifted)
                  : T.compute(Op::Pack, Type::U64, Shifted, T.integer());
  const uint64_t Count = T.immediate();
  T.require(Count < 32);
  Shifted = T.compute(Op::ShiftLeft, unsignedType(IsHigh ? 64 : 32), Shifted,
                      number(Count));
  if (IsHigh)
    Shifted = highHalf(Shifted);
  takeCarriesIn(T, All);
  T.set(Result, addWithCarries(T, U32, All, Carries));
}

/// The least of the operands if the predicate holds, else the greatest. From
/// sm_100 on there may be predicates for results too, which ptxas leaves
/// unused.
void translateExtreme(Translator &T, unsigned Count, unsigned AddedFirst = 1) {
  const auto Packed =
      T.take<Type>({{"S16x2", Type::S16}, {"U16x2", Type::U16}});
  const Type Of = Packed ? *Packed : T.takeIntegerType().value_or(Type::S32);
  const unsigned Bits = std::max(bitsOf(Of), 32U);
  const bool Rectifies = T.take("RELU");
  T.require(Packed ? AddedFirst == 1 : bitsOf(Of) >= 32);
  T.require(T.predicateResults().empty());
  const Operand Result = T.result(Bits);
  T.require(T.predicateResults().empty());
  Terms Added;
  while (Added.size() < AddedFirst)
    Added.push_back(T.term(Bits));
  SmallVector<Operand, 3> Values{add(T, unsignedType(Bits), Added)};
  while (Values.size() < Count)
    Values.push_back(T.integer(Bits));
  const Predicate IsLeast = T.predicate();
  if (T.nextIsPredicate())
    T.require(T.predicate().isAlways(false));

  const auto Extreme = [&] {
    const auto Fold = [&](Op Does) {
      Operand Best = Values.front();
      for (const Operand Each : drop_begin(Values))
        Best = T.compute(Does, Of, Best, Each);
      return Rectifies ? T.compute(Op::Maximum, Of, Best, number(0)) : Best;
    };
    if (!IsLeast.Value.isRegister())
      return Fold(IsLeast.isAlways(true) ? Op::Minimum : Op::Maximum);
    const Operand Least = Fold(Op::Minimum);
    return T.select(IsLeast, Least, Fold(Op::Maximum), unsignedType(Bits));
  };
  const Operand Low = Extreme();
  if (!Packed)
    return T.set(Result, Low);
  for (Operand &Each : Values)
    Each = T.field(U32, Each, 16, 16);
  T.set(Result, packHalves(T, Low, Extreme()));
}

void translateAbsolute(Translator &T) {
  const Operand Result = T.result(), Value = T.integer();
  T.set(Result,
        T.compute(Op::Maximum, Type::S32, Value,
                  T.compute(Op::Subtract, Type::S32, number(0), Value)));
}

void translateAbsoluteDifference(Translator &T) {
  const Type Of = T.take("U32") ? U32 : Type::S32;
  const Operand Result = T.result(), A = T.integer(), B = T.integer();
  T.set(Result, add(T, U32,
                    {{T.compute(Op::Maximum, Of, A, B)},
                     {T.compute(Op::Minimum, Of, A, B), Sign::Minus},
                     {T.integer()}}));
}

/// Multiplies the bytes or the halves of A by bytes of B, and adds all to C.
void translateDotProduct(Translator &T) {
  const auto Count = T.need<unsigned>({{"4A", 4}, {"2A", 2}});
  const unsigned FirstByte =
      Count == 2 ? T.need<unsigned>({{"LO", 0}, {"HI", 2}}) : 0;
  const auto OfA = T.takeIntegerType(), OfB = T.takeIntegerType();
  if (!OfA || !OfB || bitsOf(*OfA) * Count != 32 || bitsOf(*OfB) != 8)
    return T.refuse();
  const Operand Result = T.result(), A = T.integer(), B = T.integer();
  const auto Element = [&](Type Of, Operand Word, unsigned Index) {
    return T.field(isSigned(Of) ? Type::S32 : U32, Word, Index * bitsOf(Of),
                   bitsOf(Of));
  };
  Terms All{{T.integer()}};
  for (unsigned Index = 0; Index < Count; ++Index) {
    const Operand First = Element(*OfA, A, Index);
    All.push_back({T.compute(Op::Multiply, U32, First,
                             Element(*OfB, B, FirstByte + Index))});
  }
  T.set(Result, add(T, U32, All));
}

} // namespace

Handler integerHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Case("IADD", [](Translator &T) { translateSum(T, 2); })
      .Case("IADD3", [](Translator &T) { translateSum(T, 3); })
      .Case("VIADD", translateVectorAdd)
      .Case("IMAD", translateMultiplyAdd)
      .Case("LEA", translateShiftAndAdd)
      .Cases({"IMNMX", "VIMNMX"}, [](Translator &T) { translateExtreme(T, 2); })
      .Case("VIMNMX3", [](Translator &T) { translateExtreme(T, 3); })
      .Case("VIADDMNMX",
            [](Translator &T) { translateExtreme(T, 2, /*AddedFirst=*/2); })
      .Case("IABS", translateAbsolute)
      .Case("VABSDIFF", translateAbsoluteDifference)
      .Case("IDP", translateDotProduct)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
