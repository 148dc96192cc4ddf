// TEX and TLD, which fetch from a texture at float and at integer coordinates.
//
//   TEX.LL R10, R8, R4, R7, UR4, 0x0, 3D, 0xb
//
// That reads the coordinates from R4 on and the level from R7, and puts the
// components that the mask names in R8, R9, R10 and R11.
#include "../Texels.h"
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

Operand registerAfter(Operand First, size_t Places) {
  return First.isRegister() ? Operand::reg(First.Value + Places) : First;
}

/// A uniform register, or before sm_90 a bank and a word in it.
Operand takeTexture(Translator &T) {
  if (!T.peek().starts_with("U")) {
    const uint64_t Bank = T.immediate();
    return T.constantWord(Bank, 4 * T.immediate());
  }
  const Operand Handle = T.integer();
  T.takeOperands({"0x0"});
  return Handle;
}

template <bool HasFloatCoordinates> void translateFetch(Translator &T) {
  T.ignore({"NODEP", "NDV", "EF", "EL", "EU", "LU", "NA"});
  const bool HasLevelZero = T.take("LZ"), HasLevel = T.take("LL"),
             HandleIsInRegister = T.take("B"), IsSpreadEvenly = T.take("SCR");
  const Operand Last = T.result(), First = T.result();
  const Operand Front = T.integer(),
                Back = T.peek().starts_with("R") ? T.integer() : Operand();
  TextureFetch Fetch = {.HasFloatCoordinates = HasFloatCoordinates};
  if (!HandleIsInRegister)
    Fetch.Texture = takeTexture(T);
  StringRef Shape = T.text();
  const bool IsLayered = Shape.consume_front("ARRAY_");
  const size_t Dimensions = StringSwitch<size_t>(Shape)
                                .Case("1D", 1)
                                .Case("2D", 2)
                                .Case("3D", 3)
                                .Default(0);
  const uint64_t Mask = T.hasOperand() ? T.immediate() : 0xf;

  // The layer, the coordinates, the handle and the level fill two runs of
  // registers.
  const size_t All = IsLayered + Dimensions + HandleIsInRegister + HasLevel;
  const size_t InFront =
      IsSpreadEvenly ? (All + 1) / 2 : IsLayered + Dimensions;
  if (!Dimensions || Mask > 0xf || Back.exists() != (InFront < All))
    return T.refuse();
  size_t Taken = 0;
  auto Next = [&] {
    const size_t Place = Taken++;
    return Place < InFront ? registerAfter(Front, Place)
                           : registerAfter(Back, Place - InFront);
  };
  if (IsLayered)
    Fetch.Layer = Next();
  while (Fetch.Coordinates.size() < Dimensions)
    Fetch.Coordinates.push_back(Next());
  if (HandleIsInRegister)
    Fetch.Texture = Next();
  if (HasLevel)
    Fetch.Level = Next();
  if (HasLevelZero)
    Fetch.Level = Operand::immediate(0);

  const Operand Texel = addressOfTexel(T, Fetch);
  size_t Written = 0;
  for (const int64_t Component : {0, 1, 2, 3})
    if (Mask >> Component & 1) {
      T.emit({.Does = Op::Load,
              .Result = registerAfter(Written < 2 ? First : Last, Written % 2),
              .Args = {Texel},
              .Offset = 4 * Component});
      ++Written;
    }
}

} // namespace

Handler textureHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Case("TEX", translateFetch<true>)
      .Case("TLD", translateFetch<false>)
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
