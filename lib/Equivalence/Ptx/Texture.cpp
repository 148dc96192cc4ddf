// PTX's `tex`, for textures of one to three dimensions and for layered ones.
#include "../Texels.h"
#include "Statement.h"

using namespace llvm;

namespace regtrim::emu::ptx {

static void fetch(Statement &S) {
  const bool HasLevel = S.take("level");
  const auto Shape = S.takeOneOf({"1d", "2d", "3d", "a1d", "a2d"});
  const Type Of = S.takeType(), Position = S.takeType();
  StringRef Brackets = S.text(1);
  const auto Results = membersOf(S.text(0));
  if (!Shape || !S.take("v4") || Results.size() != 4 || bitsOf(Of) != 32 ||
      S.Operands.size() != 2U + HasLevel || !Brackets.consume_front("[") ||
      !Brackets.consume_back("]"))
    return S.refuse();
  const auto Parts = splitList(Brackets);
  const bool IsLayered = *Shape >= 3;
  const size_t Dimensions = *Shape % 3 + 1;
  const auto Places = membersOf(Parts.empty() ? "" : Parts.back());
  if (Parts.size() != 2 || Places.size() < IsLayered + Dimensions)
    return S.refuse();

  TextureFetch Fetch = {.Texture = S.compute(Op::And, Type::U32,
                                             S.source(Parts[0], Type::U64),
                                             number(~0U)),
                        .HasFloatCoordinates = isFloat(Position)};
  // The machine code has 16 bits for the layer.
  if (IsLayered)
    Fetch.Layer = S.compute(Op::Minimum, Type::U32,
                            S.source(Places[0], Type::U32), number(0xffff));
  if (HasLevel)
    Fetch.Level = S.source(2, Position);
  for (const StringRef Each : ArrayRef(Places).slice(IsLayered, Dimensions))
    Fetch.Coordinates.push_back(S.source(Each, Position));
  const Operand Texel = addressOfTexel(S, Fetch);
  for (const auto [Component, Each] : enumerate(Results))
    S.emit({.Does = Op::Load,
            .Of = Of,
            .Result = S.result(Each),
            .Args = {Texel},
            .Offset = static_cast<int64_t>(4 * Component)});
}

bool translateTexture(Statement &S) {
  if (S.Name != "tex")
    return false;
  fetch(S);
  return true;
}

} // namespace regtrim::emu::ptx
