// Comparisons of integers and of floats. Each combines its outcome with a
// predicate, by AND, OR or XOR.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

/// What a comparison does with its outcome.
class Combination {
public:
  explicit Combination(Translator &T)
      : T(T),
        Does(T.need<Op>({{"AND", Op::And}, {"OR", Op::Or}, {"XOR", Op::Xor}})),
        Other(T.predicate()) {}

  Operand of(Predicate Outcome) const {
    const Operand Value = T.valueOf(Outcome);
    return Other.isAlways(Does == Op::And)
               ? Value
               : T.compute(Does, U32, Value, T.valueOf(Other));
  }

  void set(std::array<Operand, 2> Results, Predicate First,
           Predicate Second) const {
    const Operand Later = Results[1].exists() ? of(Second) : Operand();
    T.set(Results[0], of(First));
    T.set(Results[1], Later);
  }

private:
  Translator &T;
  Op Does;
  Predicate Other;
};

/// EX compares the high halves, and is given the outcome for the low ones.
void translateIntegers(Translator &T) {
  const uint8_t Accepts = T.needRelation();
  const Type Of = T.takeIntegerType().value_or(Type::S32);
  T.require(bitsOf(Of) >= 32);
  const std::array Results{T.predicateResult(), T.predicateResult()};
  const Operand A = T.integer(bitsOf(Of)), B = T.integer(bitsOf(Of));
  const Combination Combined(T);
  Predicate Outcome{T.compare(Of, Accepts, A, B)};
  if (T.take("EX")) {
    const Operand OfLowHalves = T.valueOf(T.predicate());
    Outcome = {
        T.select({T.compare(Of, Equal, A, B)}, OfLowHalves, Outcome.Value)};
  }
  Combined.set(Results, Outcome, !Outcome);
}

Instruction takeComparison(Translator &T, Type Of) {
  return {.Does = Op::Compare,
          .Of = Of,
          .FlushesSubnormals = T.take("FTZ"),
          .Accepts = T.needRelation()};
}

Predicate compareNextTwo(Translator &T, Type Of) {
  Instruction Comparison = takeComparison(T, Of);
  Comparison.Args = {T.real(Of), T.real(Of)};
  return {T.compute(Comparison)};
}

void translateFloats(Translator &T, Type Of) {
  const std::array Results{T.predicateResult(), T.predicateResult()};
  const Predicate Outcome = compareNextTwo(T, Of);
  Combination(T).set(Results, Outcome, !Outcome);
}

/// With MIN or MAX, it says whether to pick A, and whether both are NaNs.
void translateDoubles(Translator &T) {
  constexpr Type Of = Type::F64;
  const auto Does = T.take<Op>({{"MIN", Op::Minimum}, {"MAX", Op::Maximum}});
  if (!Does)
    return translateFloats(T, Of);
  const std::array Results{T.predicateResult(), T.predicateResult()};
  const Operand A = T.compute(Op::Move, Of, T.real(Of));
  const Operand Picked = T.compute(*Does, Of, A, T.real(Of));
  const Predicate PicksA{T.compare(Type::U64, Equal, Picked, A)};
  Combination(T).set(Results, PicksA,
                     {T.compare(Of, Unordered, Picked, Picked)});
}

/// Gives all ones for true, or 1.0 with the modifier BF.
void translateFloatsToWord(Translator &T) {
  const Operand True = number(T.take("BF") ? bit_cast<uint32_t>(1.0F) : ~0U);
  const Operand Result = T.result();
  const Predicate Outcome = compareNextTwo(T, Type::F32);
  T.set(Result, T.select({Combination(T).of(Outcome)}, True, number(0)));
}

std::array<Predicate, 2> compareHalves(Translator &T, Type Of) {
  Instruction Comparison = takeComparison(T, Of);
  const auto A = T.halves(Of), B = T.halves(Of);
  std::array<Predicate, 2> Outcomes;
  for (const unsigned Half : {0, 1}) {
    Comparison.Args = {A[Half], B[Half]};
    Outcomes[Half] = {T.compute(Comparison)};
  }
  return Outcomes;
}

void translateHalves(Translator &T) {
  const std::array Results{T.predicateResult(), T.predicateResult()};
  const auto [Low, High] = compareHalves(T, takeHalfType(T));
  Combination(T).set(Results, Low, High);
}

void translateHalvesToWord(Translator &T) {
  const Type Of = takeHalfType(T);
  const Operand True = number(T.take("BF") ? oneOf(Of) : 0xffff);
  const Operand Result = T.result();
  const auto [Low, High] = compareHalves(T, Of);
  const Combination Combined(T);
  const Operand First = T.select({Combined.of(Low)}, True, number(0));
  T.set(Result,
        packHalves(T, First, T.select({Combined.of(High)}, True, number(0))));
}

/// Says whether a division needs its slow path. That path is right for all
/// operands, so this takes it for more than the hardware does: whenever one is
/// not between 2^-60 and 2^60.
void translateDivisionCheck(Translator &T) {
  const Operand Result = T.predicateResult();
  Operand IsExtreme = number(0);
  for (Operand Each : {T.real(Type::F32), T.real(Type::F32)}) {
    const uint32_t Least = bit_cast<uint32_t>(0x1p-60F),
                   Greatest = bit_cast<uint32_t>(0x1p60F);
    Each.Absolute = true;
    Each.Negate = false;
    const Operand Above = T.compute(
        Op::Subtract, U32, T.compute(Op::Move, Type::F32, Each), number(Least));
    const Operand IsOutside =
        T.compare(U32, Greater, Above, number(Greatest - Least));
    IsExtreme = IsExtreme.isRegister()
                    ? T.compute(Op::Or, U32, IsExtreme, IsOutside)
                    : IsOutside;
  }
  T.set(Result, IsExtreme);
}

} // namespace

Handler comparisonHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Case("ISETP", translateIntegers)
      .Case("FSETP", [](Translator &T) { translateFloats(T, Type::F32); })
      .Case("DSETP", translateDoubles)
      .Case("FSET", translateFloatsToWord)
      .Case("HSETP2", translateHalves)
      .Case("HSET2", translateHalvesToWord)
      .Case("FCHK", translateDivisionCheck)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
