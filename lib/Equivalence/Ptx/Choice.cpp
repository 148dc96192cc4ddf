// PTX's comparisons and selections.
#include "../Run/Arithmetic.h"
#include "Statement.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

uint8_t takeRelation(Statement &S) {
  // Each name's position is the set of relations that it accepts.
  if (const auto Found =
          S.takeOneOf({"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan",
                       "ltu", "equ", "leu", "gtu", "neu", "geu"}))
    return *Found;
  if (const auto Found = S.takeOneOf({"", "lo", "", "ls", "hi", "", "hs"}))
    return *Found;
  S.refuse();
  return 0;
}

void setFromComparison(Statement &S) {
  const Type Gives = S.Name == "set" ? S.takeType() : Type::U8;
  const Type Of = S.takeType();
  Instruction Step = {.Does = Op::Compare,
                      .Of = Of,
                      .Args = {S.source(1, Of), S.source(2, Of)},
                      .FlushesSubnormals = S.take("ftz"),
                      .Accepts = takeRelation(S),
                      .IsCondition = true};
  const Operand Low = S.compute(Step);
  Operand High;
  if (S.IsPacked) {
    Step.Args = {highHalf(S, Step.Args[0]), highHalf(S, Step.Args[1])};
    High = S.compute(Step);
  } else if (S.secondResult().exists()) {
    High = S.compute(Op::Xor, Type::U8, Low, number(1));
  }

  const auto Combines = S.takeOneOf({"and", "or", "xor"});
  auto Finish = [&](Operand Holds) {
    if (Combines)
      Holds = S.compute(std::array{Op::And, Op::Or, Op::Xor}[*Combines],
                        Type::U8, Holds, S.source(3, Type::U8));
    if (S.Name == "setp")
      return Holds;
    const uint64_t True =
        isFloat(Gives) ? signBit(Gives) / 2 - (1ULL << fractionBits(Gives))
                       : ~0U;
    return S.compute(Op::Select, Type::U32, number(True), number(0), Holds);
  };
  const Operand First = Finish(Low);
  if (!High.exists())
    return S.give(First);
  const Operand Second = Finish(High);
  if (S.Name == "set")
    return S.give(joinHalves(S, First, Second));
  S.assign(S.secondResult(), Second);
  S.give(First);
}

void testProperty(Statement &S) {
  const Type Of = S.takeType();
  if (!isFloat(Of))
    return S.refuse();
  Operand Size = S.source(1, Of);
  Size.Absolute = true;
  auto Test = [&](uint8_t Accepts, uint64_t Bound) {
    return S.compute({.Does = Op::Compare,
                      .Of = Of,
                      .Args = {Size, number(Bound)},
                      .Accepts = Accepts,
                      .IsCondition = true});
  };
  const uint64_t Infinity = infinityOf(Of),
                 LeastNormal = 1ULL << fractionBits(Of);
  if (S.take("finite"))
    S.give(Test(Less, Infinity));
  else if (S.take("infinite"))
    S.give(Test(Equal, Infinity));
  else if (S.take("number"))
    S.give(Test(Less | Equal, Infinity));
  else if (S.take("notanumber"))
    S.give(Test(Unordered, Infinity));
  else if (S.take("subnormal"))
    S.give(S.compute(Op::And, Type::U8, Test(Less, LeastNormal),
                     Test(Greater, 0)));
}

} // namespace

bool translateChoice(Statement &S) {
  if (S.Name == "setp" || S.Name == "set") {
    setFromComparison(S);
  } else if (S.Name == "testp") {
    testProperty(S);
  } else if (S.Name == "selp" || S.Name == "slct") {
    const Type Of = S.takeType(),
               Tests = S.Name == "slct" ? S.takeType() : Type::U8;
    Operand Holds = S.source(3, Tests);
    if (S.Name == "slct")
      Holds = S.compute({.Does = Op::Compare,
                         .Of = Tests,
                         .Args = {Holds, number(0)},
                         .FlushesSubnormals = S.take("ftz"),
                         .Accepts = Greater | Equal,
                         .IsCondition = true});
    const std::array Sides = {S.source(1, Of), S.source(2, Of)};
    if (S.isGuarded() || !Holds.isRegister())
      S.give(S.compute(Op::Select, Of, Sides[0], Sides[1], Holds));
    else // As two moves, each side has to be reached like any other code.
      for (const bool Otherwise : {false, true}) {
        if (Sides[Otherwise].isRegister() &&
            Sides[Otherwise].Value == S.result().Value)
          continue;
        S.emit({.Does = Op::Move,
                .Result = S.result(),
                .Args = {Sides[Otherwise]},
                .Guard = Holds,
                .GuardIsNegated = Otherwise});
      }
  } else {
    return false;
  }
  return true;
}

} // namespace regtrim::emu::ptx
