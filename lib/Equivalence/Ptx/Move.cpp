// PTX's moves, and its conversions of values and of addresses.
#include "../Run/Arithmetic.h"
#include "Statement.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

Operand wordOf(Operand Whole, unsigned Number) {
  if (!Whole.isRegister())
    return number(Lo_32(Whole.Value >> 32 * Number));
  return Number && !Whole.IsWide ? number(0)
                                 : Operand::reg(Whole.Value + Number);
}

void move(Statement &S) {
  const Type Of = S.takeType();
  const auto Results = membersOf(S.text(0)), Parts = membersOf(S.text(1));
  const size_t Count = std::max(Results.size(), Parts.size());
  const size_t Width = bitsOf(Of) / std::max<size_t>(Count, 1);
  if (std::min(Results.size(), Parts.size()) != 1 ||
      !is_contained({1U, 2U, 4U}, Count) ||
      (Count > 1 && Width != 16 && Width != 32))
    return S.refuse();
  if (Count == 1) {
    Operand From = S.source(Parts[0], Of);
    if (Of == Type::U8 && !From.isRegister())
      From.Value = From.Value != 0;
    return S.assign(S.result(Results[0]), From);
  }

  if (Results.size() > 1) {
    const Operand Whole = S.source(Parts[0], Of);
    for (const auto [Number, Each] : enumerate(Results)) {
      const Operand Word = wordOf(Whole, Number * Width / 32);
      S.assign(S.result(Each), Number * Width % 32 ? highHalf(S, Word) : Word);
    }
    return;
  }
  auto Word = [&](size_t Number) {
    return Width == 32 ? S.source(Parts[Number], Type::U32)
                       : joinHalves(S, S.source(Parts[2 * Number], Type::U16),
                                    S.source(Parts[2 * Number + 1], Type::U16));
  };
  S.give(bitsOf(Of) == 64 ? S.compute(Op::Pack, Of, Word(0), Word(1))
                          : Word(0));
}

void convertValue(Statement &S) {
  const Type To = S.takeType(), From = S.takeType();
  const auto ToIntegral = S.takeOneOf({"rni", "rzi", "rmi", "rpi"});
  Instruction Step = {
      .Does = ToIntegral && isFloat(To) ? Op::RoundToIntegral : Op::Convert,
      .Of = To,
      .Args = {S.source(1, From)},
      .From = From,
      .Round = ToIntegral ? static_cast<Rounding>(*ToIntegral)
                          : S.takeRounding().value_or(Rounding::Nearest),
      .FlushesSubnormals = S.take("ftz"),
      .Saturates = S.take("sat")};
  if ((Step.Does == Op::RoundToIntegral && To != From) ||
      S.Operands.size() != 2U + S.IsPacked)
    return S.refuse();
  const bool Rectifies = isFloat(To) && S.take("relu");
  auto Converted = [&] {
    return Rectifies ? rectify(S, To, S.compute(Step)) : S.compute(Step);
  };
  if (S.IsPacked) {
    const Operand High = Converted();
    Step.Args[0] = S.source(2, From);
    return S.give(joinHalves(S, Converted(), High));
  }
  if (Rectifies)
    return S.give(Converted());
  // Taking the low half as it is keeps its history.
  if (!isFloat(To) && !isFloat(From) && !Step.Saturates && bitsOf(To) == 32 &&
      bitsOf(From) >= 32 && !S.result().IsWide)
    return S.give(wordOf(Step.Args[0], 0));
  // An integer is extended to the whole of its register.
  Step.Result = S.result();
  S.emit(Step);
}

/// 0 for a space whose addresses are generic ones here.
uint64_t takeWindow(Statement &S) {
  if (S.takeOneOf({"shared", "shared::cta"}))
    return SharedWindow;
  if (S.take("local"))
    return LocalWindow;
  if (!S.takeOneOf({"global", "const", "param", "param::entry"}))
    S.refuse();
  return 0;
}

void convertAddress(Statement &S) {
  const bool FromGeneric = S.take("to");
  const uint64_t Window = takeWindow(S);
  const Operand From = S.source(1, S.takeType());
  if (!Window)
    return S.emit({.Does = Op::Move,
                   .Result = S.result(),
                   .Args = {From},
                   .IsAddress = true});
  S.give(S.compute(Op::Pack, Type::U64, wordOf(From, 0),
                   number(FromGeneric ? 0 : Hi_32(Window))));
}

void testSpace(Statement &S) {
  const Operand Region = S.compute(Op::ShiftRight, Type::U64,
                                   S.source(1, Type::U64), number(RegionBits));
  if (S.take("global"))
    return S.give(S.compare(Greater, Type::U64, Region,
                            number(ParameterAddress >> RegionBits)));
  const uint64_t Window = takeWindow(S);
  if (!Window)
    S.refuse();
  S.give(S.compare(Equal, Type::U64, Region, number(Window >> RegionBits)));
}

} // namespace

bool translateMove(Statement &S) {
  if (S.Name == "mov")
    move(S);
  else if (S.Name == "cvt")
    convertValue(S);
  else if (S.Name == "cvta")
    convertAddress(S);
  else if (S.Name == "isspacep")
    testSpace(S);
  else
    return false;
  return true;
}

} // namespace regtrim::emu::ptx
