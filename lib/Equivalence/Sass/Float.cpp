// Arithmetic on floats, doubles and pairs of halves.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {

static Operand keepNaN(Translator &T, Type Of, Operand A, Operand B,
                       Operand Otherwise) {
  const Operand NaN = number(maskTrailingOnes<uint64_t>(bitsOf(Of) - 1));
  return T.select({T.compare(Of, Unordered, A, B)}, NaN, Otherwise);
}

Operand rectify(Translator &T, Type Of, Operand Value) {
  return keepNaN(T, Of, Value, Value,
                 T.compute(Op::Maximum, Of, Value, number(0)));
}

namespace {

unsigned arityOf(Op Does) { return Does == Op::MultiplyAdd ? 3 : 2; }

Instruction takeFlags(Translator &T, Op Does, Type Of) {
  return {.Does = Does,
          .Of = Of,
          .Round = T.takeRounding(),
          .FlushesSubnormals = T.take("FTZ"),
          .Saturates = T.take("SAT")};
}

/// It is rounded once, which shows only at the ends of the range of floats.
Operand scaledProduct(Translator &T, Instruction What, float Scale) {
  // The log of fusion must see the two products that the PTX has.
  Instruction Inner = What;
  Inner.IsScaledAtOnce = true;
  T.compute(Op::Multiply, Type::F32, T.compute(Inner),
            number(bit_cast<uint32_t>(Scale)));
  Operand Exact = number(bit_cast<uint64_t>(double{Scale}));
  for (const Operand Factor : ArrayRef(What.Args).take_front(2))
    Exact = T.compute(Op::Multiply, Type::F64, Exact,
                      T.compute({.Does = Op::Convert,
                                 .Of = Type::F64,
                                 .Args = {Factor},
                                 .From = Type::F32,
                                 .FlushesSubnormals = What.FlushesSubnormals}));
  What.Does = Op::Convert;
  What.From = Type::F64;
  What.Args = {Exact};
  return T.compute(What);
}

template <Op Does, Type Of> void translateArithmetic(Translator &T) {
  Instruction What = takeFlags(T, Does, Of);
  const Operand Result = T.result(bitsOf(Of));
  for (unsigned Index = 0; Index < arityOf(Does); ++Index)
    What.Args[Index] = T.real(Of);
  // FMUL can scale its product by a power of two.
  if (Does == Op::Multiply && Of == Type::F32)
    if (const auto Scale = T.take<float>({{"D8", 0.125F},
                                          {"D4", 0.25F},
                                          {"D2", 0.5F},
                                          {"M2", 2.0F},
                                          {"M4", 4.0F},
                                          {"M8", 8.0F}}))
      return T.set(Result, scaledProduct(T, What, *Scale));
  T.set(Result, T.compute(What));
}

/// ptxas also writes a sum or a product of halves as a multiply-add.
Instruction simplified(Instruction What) {
  constexpr uint64_t MinusZero = 0x8000;
  auto &[A, B, C] = What.Args;
  if (What.Does != Op::MultiplyAdd)
    return What;
  if (isNumber(A, MinusZero) && isNumber(B, 0)) {
    What.Does = Op::Add;
    What.Args = {C, A};
  } else if (isNumber(B, oneOf(What.Of))) {
    What.Does = Op::Add;
    What.Args = {A, C};
  } else if (isNumber(C, MinusZero)) {
    What.Does = Op::Multiply;
    C = {};
  }
  return What;
}

bool areSame(Operand A, Operand B) {
  return A.Is == B.Is && A.Value == B.Value && A.Negate == B.Negate &&
         A.Absolute == B.Absolute;
}

/// Applies \p Compute to the low halves and to the high ones. A scalar is
/// written as a pair of equal halves, and is computed once.
Operand forBothHalves(Translator &T, ArrayRef<std::array<Operand, 2>> Operands,
                      function_ref<Operand(std::array<Operand, 3>)> Compute) {
  std::array<Operand, 3> Low, High;
  for (const auto [Index, Each] : enumerate(Operands)) {
    Low[Index] = Each[0];
    High[Index] = Each[1];
  }
  const Operand First = Compute(Low);
  return packHalves(
      T, First, std::ranges::equal(Low, High, areSame) ? First : Compute(High));
}

template <Op Does> void translateHalves(Translator &T) {
  T.ignore({"MMA"});
  const Type Of = takeHalfType(T);
  Instruction What = takeFlags(T, Does, Of);
  const Operand Result = T.result();
  // These two idioms make a constant, and a float from a half.
  if (Does == Op::MultiplyAdd && !What.FlushesSubnormals && !What.Saturates &&
      T.takeOperands({"-RZ", "RZ"})) {
    const auto [Low, High] = T.halves(Of);
    T.require(!Low.isRegister());
    return T.set(Result, number(High.Value << 16 | Low.Value));
  }
  if (Does == Op::Add && T.take("F32")) {
    const bool ZeroIsFirst = T.takeOperands({"-RZ"});
    What = {.Does = Op::Convert,
            .Of = Type::F32,
            .Args = {T.halves(Of)[0]},
            .From = Of,
            .Saturates = What.Saturates};
    T.require(ZeroIsFirst || T.takeOperands({"-RZ.H0_H0"}));
    return T.set(Result, T.compute(What));
  }
  const bool Rectifies = T.take("RELU");
  SmallVector<std::array<Operand, 2>, 3> Operands;
  while (Operands.size() < arityOf(Does))
    Operands.push_back(T.halves(Of));
  T.set(Result, forBothHalves(T, Operands, [&](std::array<Operand, 3> Args) {
          What.Args = Args;
          const Operand Value = T.compute(simplified(What));
          return Rectifies ? rectify(T, Of, Value) : Value;
        }));
}

/// The lesser of two operands if the predicate that follows them holds, else
/// the greater.
class Extreme {
public:
  Extreme(Translator &T, Type Of)
      : T(T), What{.Of = Of, .FlushesSubnormals = T.take("FTZ")},
        KeepsNaN(T.take("NAN")), IsLeast(T.predicate()) {}

  Operand of(Operand A, Operand B) {
    What.Args = {A, B};
    What.Does = Op::Minimum;
    const Operand Least = IsLeast.isAlways(false) ? Operand() : T.compute(What);
    What.Does = Op::Maximum;
    const Operand Picked = T.select(
        IsLeast, Least, IsLeast.isAlways(true) ? Operand() : T.compute(What));
    return KeepsNaN ? keepNaN(T, What.Of, A, B, Picked) : Picked;
  }

private:
  Translator &T;
  Instruction What;
  bool KeepsNaN;
  Predicate IsLeast;
};

template <unsigned Count> void translateExtreme(Translator &T) {
  const Operand Result = T.result();
  std::array<Operand, Count> Values;
  for (Operand &Each : Values)
    Each = T.real(Type::F32);
  Extreme Pick(T, Type::F32);
  Operand Best = Values.front();
  for (const Operand Each : drop_begin(Values))
    Best = Pick.of(Best, Each);
  T.set(Result, Best);
}

void translateExtremeOfHalves(Translator &T) {
  const Type Of = takeHalfType(T);
  const Operand Result = T.result();
  const std::array Operands{T.halves(Of), T.halves(Of)};
  Extreme Pick(T, Of);
  T.set(Result, forBothHalves(T, Operands, [&](std::array<Operand, 3> Args) {
          return Pick.of(Args[0], Args[1]);
        }));
}

/// It changes only the sign bit, so ptxas also uses it on halves of doubles.
void translateFloatSelect(Translator &T) {
  const Operand Result = T.result();
  std::array Values{T.real(Type::F32), T.real(Type::F32)};
  for (Operand &Each : Values)
    if (Each.Absolute || Each.Negate)
      Each = T.compute(Op::Move, Type::F32, Each);
  T.set(Result, T.select(T.predicate(), Values[0], Values[1]));
}

Operand approximate(Translator &T, Function Which, Type Of, Operand Value) {
  return T.compute({.Does = Op::Approximate,
                    .Of = Of,
                    .Args = {Value},
                    .Approximates = Which});
}

void translateSpecialFunction(Translator &T) {
  const Operand Result = T.result();
  if (const auto Which =
          T.take<Function>({{"RCP64H", Function::Reciprocal},
                            {"RSQ64H", Function::ReciprocalRoot}}))
    return T.set(Result, highHalf(approximate(T, *Which, Type::F64,
                                              T.highHalfOfDouble())));
  const auto Which = T.need<Function>({{"RCP", Function::Reciprocal},
                                       {"RSQ", Function::ReciprocalRoot},
                                       {"SQRT", Function::Root},
                                       {"EX2", Function::Exp2},
                                       {"LG2", Function::Log2},
                                       {"SIN", Function::Sine},
                                       {"COS", Function::Cosine},
                                       {"TANH", Function::Tanh}});
  const auto Half = T.take<Type>({{"F16", Type::F16}, {"BF16", Type::BF16}});
  if (!Half)
    return T.set(Result, approximate(T, Which, Type::F32, T.real(Type::F32)));
  const Operand Argument = T.convert(Type::F32, *Half, T.real(*Half));
  T.set(Result, T.convert(*Half, Type::F32,
                          approximate(T, Which, Type::F32, Argument)));
}

} // namespace

Handler floatHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Case("FADD", translateArithmetic<Op::Add, Type::F32>)
      .Case("FMUL", translateArithmetic<Op::Multiply, Type::F32>)
      .Case("FFMA", translateArithmetic<Op::MultiplyAdd, Type::F32>)
      .Case("DADD", translateArithmetic<Op::Add, Type::F64>)
      .Case("DMUL", translateArithmetic<Op::Multiply, Type::F64>)
      .Case("DFMA", translateArithmetic<Op::MultiplyAdd, Type::F64>)
      .Case("HADD2", translateHalves<Op::Add>)
      .Case("HMUL2", translateHalves<Op::Multiply>)
      .Case("HFMA2", translateHalves<Op::MultiplyAdd>)
      .Case("FMNMX", translateExtreme<2>)
      .Case("FMNMX3", translateExtreme<3>)
      .Case("HMNMX2", translateExtremeOfHalves)
      .Case("FSEL", translateFloatSelect)
      .Case("MUFU", translateSpecialFunction)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
