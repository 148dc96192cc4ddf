// PTX's integer and bit instructions.
#include "../Run/Arithmetic.h"
#include "Statement.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

Type unsignedOf(Type Of) {
  return static_cast<Type>(static_cast<unsigned>(Of) & ~1U);
}
Type widened(Type Of) {
  return static_cast<Type>(static_cast<unsigned>(Of) + 2);
}

/// The last step of `add`, `sub` and `mad`, with their carries.
void giveSum(Statement &S, Op Does, Type Of, Operand A, Operand B,
             Operand Carry) {
  const bool ReadsCarry = S.Name.ends_with("c"), WritesCarry = S.take("cc");
  if (Of == Type::S32 && S.take("sat")) {
    const Operand Exact =
        S.compute(Does, Type::S64, S.convert(Type::S64, Of, A),
                  S.convert(Type::S64, Of, B));
    return S.give(S.compute({.Does = Op::Convert,
                             .Of = Of,
                             .Args = {Exact},
                             .From = Type::S64,
                             .Saturates = true}));
  }
  if (!ReadsCarry && !WritesCarry)
    return S.give(S.compute(Does, Of, A, B));
  Of = unsignedOf(Of);
  const Operand Part = S.compute(Does, Of, A, B);
  const Operand Whole =
      S.compute(Does, Of, Part, ReadsCarry ? Carry : number(0));
  const uint8_t Wrapped = Does == Op::Add ? Less : Greater;
  if (WritesCarry)
    S.assign(Carry,
             S.compute(Op::Or, Type::U32, S.compare(Wrapped, Of, Part, A),
                       S.compare(Wrapped, Of, Whole, Part)));
  S.give(Whole);
}

void multiply(Statement &S, Type Of, Operand Carry) {
  Operand A = S.source(1, Of), B = S.source(2, Of), Product;
  const bool IsHigh = S.take("hi");
  if (S.Name.ends_with("24")) {
    const Type Wide = isSigned(Of) ? Type::S64 : Type::U64;
    for (Operand *Each : {&A, &B})
      *Each = S.compute(Op::ShiftRight, Wide,
                        S.compute(Op::ShiftLeft, Wide, *Each, number(40)),
                        number(40));
    S.take("lo");
    Product = S.convert(Of, Wide,
                        S.compute(Op::ShiftRight, Wide,
                                  S.compute(Op::Multiply, Wide, A, B),
                                  number(IsHigh ? 16 : 0)));
  } else if (bitsOf(Of) < 64 && S.take("wide")) {
    const Type Narrow = std::exchange(Of, widened(Of));
    Product = S.compute(Op::Multiply, Of, S.convert(Of, Narrow, A),
                        S.convert(Of, Narrow, B));
  } else {
    S.take("lo");
    Product = S.compute(IsHigh ? Op::MultiplyHigh : Op::Multiply, Of, A, B);
  }
  if (S.Name.starts_with("mul"))
    return S.give(Product);
  giveSum(S, Op::Add, Of, Product, S.source(3, Of), Carry);
}

Operand lowByte(Statement &S, size_t Number) {
  return S.compute(Op::And, Type::U32, S.source(Number, Type::U32),
                   number(0xff));
}

Operand extractField(Statement &S, Type Of) {
  const Operand Width = number(bitsOf(Of)), Start = lowByte(S, 2),
                Length = lowByte(S, 3);
  const Operand End =
      S.compute(Op::Minimum, Type::U32,
                S.compute(Op::Add, Type::U32, Start, Length), Width);
  const Operand Above = S.compute(Op::Subtract, Type::U32, Width, End);
  const Operand Field = S.compute(
      Op::ShiftRight, Of, S.compute(Op::ShiftLeft, Of, S.source(1, Of), Above),
      S.compute(Op::Add, Type::U32, Above, Start));
  return S.compute(Op::Select, Of, Field, number(0), Length);
}

Operand insertField(Statement &S, Type Of) {
  const Operand Start = lowByte(S, 3);
  const Operand Ones = S.compute(
      Op::Subtract, Of, S.compute(Op::ShiftLeft, Of, number(1), lowByte(S, 4)),
      number(1));
  const Operand Mask = S.compute(Op::ShiftLeft, Of, Ones, Start);
  const Operand Field = S.compute(
      Op::And, Of, S.compute(Op::ShiftLeft, Of, S.source(1, Of), Start), Mask);
  return S.compute(Op::Or, Of, Field,
                   S.compute(Op::And, Of, S.source(2, Of),
                             S.compute(Op::Xor, Of, Mask, number(~0ULL))));
}

Operand findHighestBit(Statement &S, Type Of) {
  Operand Bits = S.source(1, Of);
  const Operand Top = number(bitsOf(Of) - 1);
  if (isSigned(Of))
    Bits =
        S.compute(Op::Xor, Of, Bits, S.compute(Op::ShiftRight, Of, Bits, Top));
  const Operand Place =
      S.convert(Type::S32, Type::S32, S.compute(Op::HighestOne, Of, Bits));
  if (S.Name == "clz")
    return S.compute(Op::Subtract, Type::U32, Top, Place);
  if (!S.take("shiftamt"))
    return Place;
  return S.compute(Op::Select, Type::U32, Place,
                   S.compute(Op::Subtract, Type::U32, Top, Place),
                   S.compare(Less, Type::S32, Place, number(0)));
}

Operand funnelShift(Statement &S) {
  const Operand Both = S.compute(Op::Pack, Type::U64, S.source(1, Type::U32),
                                 S.source(2, Type::U32));
  const bool Clamps = S.takeOneOf({"clamp", "wrap"}) == 0;
  const Operand Count =
      S.compute(Clamps ? Op::Minimum : Op::And, Type::U32,
                S.source(3, Type::U32), number(Clamps ? 32 : 31));
  if (S.takeOneOf({"l", "r"}) == 0)
    return S.compute(Op::ShiftRight, Type::U64,
                     S.compute(Op::ShiftLeft, Type::U64, Both, Count),
                     number(32));
  return S.compute(Op::ShiftRight, Type::U64, Both, Count);
}

/// `dp2a` multiplies the halves of A by two of the bytes of B.
Operand dotProduct(Statement &S, Type First) {
  const Type Second = S.takeType();
  const bool HasHalves = S.Name == "dp2a";
  const unsigned FirstByte =
      HasHalves && S.takeOneOf({"lo", "hi"}) == 1 ? 2 : 0;
  Operand Sum = S.source(3, Type::U32);
  auto Element = [&](size_t Number, Type Of, bool IsHalf, unsigned Index) {
    const Type Byte = isSigned(Of) ? Type::S8 : Type::U8;
    const Type Narrow = IsHalf ? widened(Byte) : Byte;
    return S.convert(Type::U32, Narrow,
                     S.compute(Op::ShiftRight, Type::U32, S.source(Number, Of),
                               number(Index * bitsOf(Narrow))));
  };
  for (unsigned Index = 0; Index < (HasHalves ? 2 : 4); ++Index)
    Sum = S.compute(
        Op::Add, Type::U32, Sum,
        S.compute(Op::Multiply, Type::U32, Element(1, First, HasHalves, Index),
                  Element(2, Second, /*IsHalf=*/false, FirstByte + Index)));
  return Sum;
}

/// `bmsk` and `szext`.
Operand maskOrExtend(Statement &S, Type Of) {
  const bool Clamps = S.takeOneOf({"clamp", "wrap"}) == 0;
  auto Count = [&](size_t Number) {
    return S.compute(Clamps ? Op::Minimum : Op::And, Type::U32,
                     S.source(Number, Type::U32), number(Clamps ? 32 : 31));
  };
  const Operand Above =
      S.compute(Op::Subtract, Type::U32, number(32), Count(2));
  if (S.Name == "bmsk")
    return S.compute(Op::ShiftLeft, Of,
                     S.compute(Op::ShiftRight, Of, number(~0U), Above),
                     Count(1));
  return S.compute(Op::ShiftRight, Of,
                   S.compute(Op::ShiftLeft, Of, S.source(1, Of), Above), Above);
}

/// Those that are one Op, with the same operands.
std::optional<Op> plainOperation(StringRef Name) {
  return StringSwitch<std::optional<Op>>(Name)
      .Case("div", Op::Divide)
      .Case("rem", Op::Remainder)
      .Case("min", Op::Minimum)
      .Case("max", Op::Maximum)
      .Case("and", Op::And)
      .Case("or", Op::Or)
      .Case("xor", Op::Xor)
      .Case("shl", Op::ShiftLeft)
      .Case("shr", Op::ShiftRight)
      .Case("lop3", Op::Lookup)
      .Case("prmt", Op::Permute)
      .Case("popc", Op::CountOnes)
      .Case("brev", Op::ReverseBits)
      .Default(std::nullopt);
}

Operand plain(Statement &S, Op Does, Type Of) {
  const bool Shifts = Does == Op::ShiftLeft || Does == Op::ShiftRight;
  Instruction Step = {.Does = Does,
                      .Of = Of,
                      .IsCondition =
                          Does == Op::Minimum || Does == Op::Maximum};
  const size_t Count = Does == Op::Lookup || Does == Op::Permute          ? 3
                       : Does == Op::CountOnes || Does == Op::ReverseBits ? 1
                                                                          : 2;
  for (size_t Number = 0; Number < Count; ++Number) {
    Operand &Each = Step.Args[Number] =
        S.source(Number + 1, Shifts && Number ? Type::U32 : Of);
    if (Of == Type::U8 && !Each.isRegister())
      Each.Value = Each.Value != 0;
  }
  if (Does == Op::Lookup)
    Step.Offset = static_cast<int64_t>(S.source(4, Type::U8).Value);
  if (S.Operands.size() != Count + 1 + (Does == Op::Lookup))
    S.refuse();
  // Taking the high half as it is keeps its history.
  const Operand &A = Step.Args[0], &B = Step.Args[1];
  if (Does == Op::ShiftRight && Of == Type::U64 && A.isRegister() && A.IsWide &&
      !B.isRegister() && B.Value == 32)
    return S.compute(Op::Pack, Of, Operand::reg(A.Value + 1), number(0));
  return S.compute(Step);
}

} // namespace

bool translateInteger(Statement &S, Type Of, Operand Carry) {
  const StringRef Name = S.Name;
  if (const auto Does = plainOperation(Name))
    S.give(plain(S, *Does, Of));
  else if (is_contained({"add", "addc", "sub", "subc"}, Name))
    giveSum(S, Name.starts_with("add") ? Op::Add : Op::Subtract, Of,
            S.source(1, Of), S.source(2, Of), Carry);
  else if (is_contained({"mul", "mul24", "mad", "madc", "mad24"}, Name))
    multiply(S, Of, Carry);
  else if (Name == "neg")
    S.give(S.compute(Op::Subtract, Of, number(0), S.source(1, Of)));
  else if (Name == "abs")
    S.give(S.compute(Op::Maximum, Of, S.source(1, Of),
                     S.compute(Op::Subtract, Of, number(0), S.source(1, Of))));
  else if (Name == "not")
    S.give(S.compute(Op::Xor, Of, S.source(1, Of),
                     number(Of == Type::U8 ? 1 : ~0ULL)));
  else if (Name == "cnot")
    S.give(S.compare(Equal, Of, S.source(1, Of), number(0)));
  else if (Name == "sad")
    S.give(S.compute(
        Op::Add, unsignedOf(Of), S.source(3, Of),
        S.compute(
            Op::Subtract, unsignedOf(Of),
            S.compute(Op::Maximum, Of, S.source(1, Of), S.source(2, Of)),
            S.compute(Op::Minimum, Of, S.source(1, Of), S.source(2, Of)))));
  else if (Name == "bfe")
    S.give(extractField(S, Of));
  else if (Name == "bfi")
    S.give(insertField(S, Of));
  else if (Name == "clz" || Name == "bfind")
    S.give(findHighestBit(S, Of));
  else if (Name == "shf")
    S.give(funnelShift(S));
  else if (Name == "bmsk" || Name == "szext")
    S.give(maskOrExtend(S, Of));
  else if (Name == "dp4a" || Name == "dp2a")
    S.give(dotProduct(S, Of));
  else
    return false;
  return true;
}

} // namespace regtrim::emu::ptx
