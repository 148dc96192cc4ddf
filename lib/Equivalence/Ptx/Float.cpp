// PTX's float instructions. The approximate ones are built as ptxas builds
// them, from the functions of the special function unit.
#include "../Run/Arithmetic.h"
#include "Statement.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::ptx {
namespace {

using Sources = std::array<Operand, 3>;

class FloatTranslator {
public:
  FloatTranslator(Statement &S, Type Of) : S(S), Of(Of) {
    const auto Round = S.takeRounding();
    Common = {.Of = Of,
              .Round = Round.value_or(Rounding::Nearest),
              .FlushesSubnormals = S.take("ftz"),
              .Saturates = S.take("sat")};
    NamesRounding = Round.has_value();
    HasFullRange = S.take("full");
    IsApproximate = HasFullRange || S.take("approx");
    Rectifies = S.take("relu");
  }

  /// One value, or one half of a packed pair.
  std::optional<Operand> translate(Sources In) {
    auto &[A, B, C] = In;
    const StringRef Name = S.Name;
    if (Rectifies && Name != "fma")
      return std::nullopt;
    if (IsApproximate)
      return approximate(A, B);
    B.Negate = Name == "sub";
    if (Name == "add" || Name == "sub" || Name == "mul")
      return compute(Name == "mul" ? Op::Multiply : Op::Add, In,
                     !NamesRounding);
    if (Name == "fma" || Name == "mad")
      return Rectifies ? rectify(S, Of, compute(Op::MultiplyAdd, In))
                       : compute(Op::MultiplyAdd, In);
    if (Name == "div")
      return compute(Op::Divide, In);
    if (Name == "rcp")
      return compute(Op::Divide, {constant(1), A});
    if (Name == "sqrt")
      return compute(Op::SquareRoot, In);
    if (Name == "min" || Name == "max")
      return extreme(Name == "min" ? Op::Minimum : Op::Maximum, In);
    if (Name == "copysign")
      return S.compute({.Does = Op::Lookup,
                        .Of = Of == Type::F64 ? Type::U64 : Type::U32,
                        .Args = {A, B, number(signBit(Of))},
                        .Offset = 0xe4});
    if (Name != "neg" && Name != "abs")
      return std::nullopt;
    (Name == "neg" ? A.Negate : A.Absolute) = true;
    return compute(Common.FlushesSubnormals ? Op::Convert : Op::Move, In);
  }

private:
  Operand constant(double Number) const {
    return number(
        evaluateFloat({.Does = Op::Convert, .Of = Of, .From = Type::F64},
                      bit_cast<uint64_t>(Number), 0, 0));
  }

  Operand compute(Op Does, const Sources &In, bool MayFuse = false) {
    Instruction Step = Common;
    Step.Does = Does;
    Step.From = Of;
    Step.Args = In;
    Step.MayFuse = MayFuse;
    return S.compute(Step);
  }

  Operand function(Function Which, Operand Argument) {
    return S.compute({.Does = Op::Approximate,
                      .Of = Of,
                      .Args = {Argument},
                      .Approximates = Which});
  }

  Operand extreme(Op Does, const Sources &In) {
    KeepsNaN |= S.take("NaN");
    Operand Best = compute(Does, {In[0], In[1]});
    if (In[2].exists())
      Best = compute(Does, {Best, In[2]});
    if (!KeepsNaN)
      return Best;
    if (In[2].exists())
      S.refuse();
    return S.compute(Op::Select, Of, number(signBit(Of) - 1), Best,
                     S.compare(Unordered, Of, In[0], In[1]));
  }

  /// One step of Newton's method.
  Operand refinedReciprocalRoot(Operand X) {
    const Operand Guess = function(Function::ReciprocalRoot, X);
    Operand Square = compute(Op::Multiply, {Guess, Guess});
    Square.Negate = true;
    const Operand Error = compute(Op::MultiplyAdd, {X, Square, constant(1)});
    const Operand Factor =
        compute(Op::MultiplyAdd, {Error, constant(0.375), constant(0.5)});
    const Operand Refined =
        compute(Op::MultiplyAdd,
                {Factor, compute(Op::Multiply, {Guess, Error}), Guess});
    return S.compute(Op::Select, Of, Guess, Refined,
                     S.compare(Unordered, Of, Refined, Refined));
  }

  // The unit makes subnormal arguments and results zero. Without `ftz`, ptxas
  // scales the argument to where that does no harm, and the result back.

  Operand choose(Operand Condition, double IfTrue, Operand IfFalse) {
    return S.compute(Op::Select, Of, constant(IfTrue), IfFalse, Condition);
  }

  Operand scaled(Operand X, Operand Condition, double Factor) {
    return compute(Op::Multiply, {X, choose(Condition, Factor, constant(1))});
  }

  Operand hasSize(Operand X, uint8_t Accepts, double Limit) {
    X.Absolute = true;
    return S.compare(Accepts, Of, X, constant(Limit));
  }

  Operand isSubnormal(Operand X) {
    return hasSize(X, Less, Of == Type::F64 ? 0x1p-1022 : 0x1p-126);
  }

  /// What to multiply a divisor by.
  Operand scaleOfDivisor(Operand X, bool MayBeHuge) {
    const Operand Scale = Common.FlushesSubnormals
                              ? constant(1)
                              : choose(isSubnormal(X), 0x1p24, constant(1));
    return MayBeHuge ? choose(hasSize(X, Greater, 0x1p126), 0.25, Scale)
                     : Scale;
  }

  Operand quotient(Operand A, Operand B) {
    if (HasFullRange || !Common.FlushesSubnormals) {
      const Operand Scale = scaleOfDivisor(B, /*MayBeHuge=*/HasFullRange);
      A = compute(Op::Multiply, {A, Scale});
      B = compute(Op::Multiply, {B, Scale});
    }
    return compute(Op::Multiply, {A, function(Function::Reciprocal, B)},
                   /*MayFuse=*/true);
  }

  Operand keepingSubnormals(Function Which, Operand X) {
    if (Which == Function::Reciprocal) {
      const Operand Scale = scaleOfDivisor(X, /*MayBeHuge=*/true);
      return compute(
          Op::Multiply,
          {function(Which, compute(Op::Multiply, {X, Scale})), Scale});
    }
    if (Which == Function::Exp2) {
      const Operand IsLow = S.compare(Less, Of, X, constant(-126));
      const Operand Root = function(Which, scaled(X, IsLow, 0.5));
      return compute(Op::Multiply, {Root, S.compute(Op::Select, Of, Root,
                                                    constant(1), IsLow)});
    }
    const Operand IsTiny = isSubnormal(X);
    if (Of == Type::F64)
      return scaled(refinedReciprocalRoot(scaled(X, IsTiny, 0x1p54)), IsTiny,
                    0x1p27);
    const Operand Value = function(Which, scaled(X, IsTiny, 0x1p24));
    if (Which == Function::Log2)
      return compute(Op::Add, {Value, choose(IsTiny, -24, constant(-0.0))});
    return scaled(Value, IsTiny, Which == Function::Root ? 0x1p-12 : 0x1p12);
  }

  std::optional<Operand> approximate(Operand A, Operand B) {
    if (S.Name == "div")
      return quotient(A, B);
    const auto Which = StringSwitch<std::optional<Function>>(S.Name)
                           .Case("rcp", Function::Reciprocal)
                           .Case("rsqrt", Function::ReciprocalRoot)
                           .Case("sqrt", Function::Root)
                           .Case("ex2", Function::Exp2)
                           .Case("lg2", Function::Log2)
                           .Case("sin", Function::Sine)
                           .Case("cos", Function::Cosine)
                           .Case("tanh", Function::Tanh)
                           .Default(std::nullopt);
    if (Which == Function::Sine || Which == Function::Cosine) {
      constexpr uint64_t TurnsPerRadian = 0x3e22f983;
      Common.Round = Rounding::TowardZero;
      A = compute(Op::Multiply, {A, number(TurnsPerRadian)});
    } else if (Which && Which != Function::Tanh && bitsOf(Of) > 16 &&
               !Common.FlushesSubnormals) {
      return keepingSubnormals(*Which, A);
    }
    return Which ? std::optional(function(*Which, A)) : std::nullopt;
  }

  Statement &S;
  const Type Of;
  Instruction Common;
  bool NamesRounding = false, IsApproximate = false, HasFullRange = false,
       Rectifies = false, KeepsNaN = false;
};

} // namespace

Operand rectify(Statement &S, Type Of, Operand Value) {
  return S.compute(Op::Select, Of, Value,
                   S.compute(Op::Maximum, Of, Value, number(0)),
                   S.compare(Unordered, Of, Value, Value));
}

Operand highHalf(Statement &S, Operand Pair) {
  return Pair.exists() ? S.compute(Op::ShiftRight, Type::U32, Pair, number(16))
                       : Pair;
}

Operand joinHalves(Statement &S, Operand Low, Operand High) {
  return S.compute(Op::Permute, Type::U32, Low, High, number(0x5410));
}

bool translateFloat(Statement &S, Type Of) {
  FloatTranslator Translator(S, Of);
  Sources In;
  if (S.Operands.size() > In.size() + 1)
    return false;
  for (size_t Number = 1; Number < S.Operands.size(); ++Number)
    In[Number - 1] = S.source(Number, S.IsPacked ? Type::U32 : Of);
  const auto Low = Translator.translate(In);
  if (!Low)
    return false;
  if (!S.IsPacked) {
    S.give(*Low);
    return true;
  }
  for (Operand &Each : In)
    Each = highHalf(S, Each);
  S.give(joinHalves(S, *Low, *Translator.translate(In)));
  return true;
}

} // namespace regtrim::emu::ptx
