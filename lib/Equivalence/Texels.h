// How PTX and SASS both fetch from a texture.
//
// A fetch is taken to be any function of its texture and its coordinates. So it
// loads a made-up value from an address that is a hash of those.
#pragma once

#include "regtrim/Equivalence/Program.h"
#include "llvm/ADT/SmallVector.h"

namespace regtrim::emu {

/// All are 32 bits wide. A layer or a coordinate that is absent counts as zero.
struct TextureFetch {
  Operand Texture, Layer, Level;
  llvm::SmallVector<Operand, 3> Coordinates;
  bool HasFloatCoordinates = false;
};

/// The address of the first of four components, which have 4 bytes each. \p Out
/// is either translator.
template <typename Translator>
Operand addressOfTexel(Translator &Out, const TextureFetch &Fetch) {
  constexpr auto Number = Operand::immediate;
  // Builds may disagree on which NaN they compute.
  auto WithoutNaN = [&](Operand Value) {
    return Out.compute(Op::Select, Type::U32, Number(0), Value,
                       Out.compute({.Does = Op::Compare,
                                    .Of = Type::F32,
                                    .Args = {Value, Value},
                                    .Accepts = Unordered}));
  };
  uint64_t Factor = 0x9e3779b97f4a7c15;
  Operand Hash;
  auto Add = [&](Operand Value) {
    Factor *= 0xd1b54a32d192ed03;
    if (!Value.exists())
      return;
    const Operand Term =
        Out.compute(Op::Multiply, Type::U64, Value, Number(Factor));
    Hash = Hash.exists() ? Out.compute(Op::Xor, Type::U64, Hash, Term) : Term;
  };

  Add(Fetch.Texture);
  Add(Fetch.Layer);
  Add(Number(Fetch.HasFloatCoordinates));
  // ptxas asks for level -32 where the PTX names none. That is not level 0,
  // since a texture may have a bias.
  constexpr uint64_t NoLevel = 0xc2000000;
  Add(!Fetch.Level.exists() && Fetch.HasFloatCoordinates ? Number(NoLevel)
                                                         : Fetch.Level);
  for (const Operand Each : Fetch.Coordinates)
    Add(Fetch.HasFloatCoordinates ? WithoutNaN(Each) : Each);

  constexpr unsigned TexelBits = 4;
  const Operand Index = Out.compute(Op::ShiftRight, Type::U64, Hash,
                                    Number(64 - RegionBits + TexelBits));
  return Out.compute(
      Op::Or, Type::U64,
      Out.compute(Op::ShiftLeft, Type::U64, Index, Number(TexelBits)),
      Number(TextureWindow));
}

} // namespace regtrim::emu
