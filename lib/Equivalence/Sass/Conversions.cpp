// Conversions between types. A type that is not named is F32 or S32.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

Instruction takeConversion(Translator &T, Type To, Type From) {
  return {.Does = Op::Convert,
          .Of = To,
          .From = From,
          .Round = T.takeRounding(),
          .FlushesSubnormals = T.take("FTZ"),
          .Saturates = T.take("SAT")};
}

Operand convertNext(Translator &T, Instruction What) {
  if (isFloat(What.From)) {
    What.Args = {T.real(What.From)};
    return T.compute(What);
  }
  const unsigned First = bitsOf(What.From) < 32 ? T.takePart() : 0;
  const Operand Value = T.integer(bitsOf(What.From));
  What.Args = {First ? T.field(U32, Value, First, 32 - First) : Value};
  return T.compute(What);
}

void translate(Translator &T, const Instruction &What) {
  const Operand Result = T.result(bitsOf(What.Of));
  T.set(Result, convertNext(T, What));
}

void translateIntegerToFloat(Translator &T) {
  const Type To = T.takeFloatType().value_or(Type::F32);
  translate(T, takeConversion(T, To, T.takeIntegerType().value_or(Type::S32)));
}

/// NTZ makes a NaN zero, which `cvt` does unless either type has 64 bits.
void translateFloatToInteger(Translator &T) {
  const Type To = T.takeIntegerType().value_or(Type::S32),
             From = T.takeFloatType().value_or(Type::F32);
  T.require(T.take("NTZ") == (bitsOf(To) < 64 && bitsOf(From) < 64));
  translate(T, takeConversion(T, To, From));
}

void translateFloatToFloat(Translator &T) {
  const auto To = T.takeFloatType(), From = T.takeFloatType();
  if (!From || To == From)
    return T.refuse();
  translate(T, takeConversion(T, *To, *From));
}

void translateIntegerToInteger(Translator &T) {
  const auto To = T.takeIntegerType(), From = T.takeIntegerType();
  if (!From)
    return T.refuse();
  translate(T, takeConversion(T, *To, *From));
}

void translateRoundToIntegral(Translator &T) {
  const Type Of = T.takeFloatType().value_or(Type::F32);
  Instruction What = takeConversion(T, Of, Of);
  What.Does = Op::RoundToIntegral;
  translate(T, What);
}

/// The first of the two floats becomes the high half.
void translateFloatsToHalves(Translator &T) {
  const Type To = T.take("BF16") ? Type::BF16 : Type::F16;
  T.ignore({"F16", "F32"});
  T.require(T.take("PACK_AB"));
  const bool Rectifies = T.take("RELU");
  const Instruction What = takeConversion(T, To, Type::F32);
  const Operand Result = T.result();
  std::array Halves{convertNext(T, What), convertNext(T, What)};
  if (Rectifies)
    for (Operand &Each : Halves)
      Each = rectify(T, To, Each);
  T.set(Result, packHalves(T, Halves[1], Halves[0]));
}

/// The two floats become the low bytes, below the low half of a third operand.
void translateFloatsToBytes(Translator &T) {
  const Type To = T.need<Type>({{"U8", Type::U8}, {"S8", Type::S8}});
  T.require(T.take("F32") && T.take("NTZ"));
  const Instruction What = takeConversion(T, To, Type::F32);
  const Operand Result = T.result(), High = convertNext(T, What),
                Low = convertNext(T, What);
  const Operand Both = T.compute(Op::Permute, U32, Low, High, number(0x40));
  T.set(Result, packHalves(T, Both, T.integer()));
}

} // namespace

Handler conversionHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Cases({"I2F", "I2FP"}, translateIntegerToFloat)
      .Case("F2I", translateFloatToInteger)
      .Case("F2F", translateFloatToFloat)
      .Case("I2I", translateIntegerToInteger)
      .Case("FRND", translateRoundToIntegral)
      .Case("F2FP", translateFloatsToHalves)
      .Case("F2IP", translateFloatsToBytes)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
