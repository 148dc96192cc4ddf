// Reads PTX's types, numbers, lists and declarations.
#include "Syntax.h"

#include "../Run/Arithmetic.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::ptx {

std::optional<Type> typeNamed(StringRef Name) {
  return StringSwitch<std::optional<Type>>(Name)
      .Cases({"u8", "b8", "pred"}, Type::U8)
      .Case("s8", Type::S8)
      .Cases({"u16", "b16"}, Type::U16)
      .Case("s16", Type::S16)
      .Cases({"u32", "b32"}, Type::U32)
      .Case("s32", Type::S32)
      .Cases({"u64", "b64"}, Type::U64)
      .Case("s64", Type::S64)
      .Case("f16", Type::F16)
      .Case("bf16", Type::BF16)
      .Case("f32", Type::F32)
      .Case("f64", Type::F64)
      .Default(std::nullopt);
}

std::optional<uint64_t> parseLiteral(StringRef Text, Type Of) {
  const bool IsNegative = Text.consume_front("-");
  auto AsFloat = [&](uint64_t Bits, Type From) {
    Bits ^= IsNegative ? signBit(From) : 0;
    return !isFloat(Of) || Of == From
               ? Bits
               : evaluateFloat({.Does = Op::Convert, .Of = Of, .From = From},
                               Bits, 0, 0);
  };
  uint64_t Bits = 0;
  for (const auto &[Prefix, From] :
       {std::pair("0f", Type::F32), std::pair("0d", Type::F64)})
    if (Text.consume_front_insensitive(Prefix))
      return Text.getAsInteger(16, Bits) ? std::nullopt
                                         : std::optional(AsFloat(Bits, From));
  if (Text.empty() || !isDigit(Text.front()))
    return std::nullopt;
  if (isFloat(Of) && !Text.starts_with_insensitive("0x")) {
    double Decimal = 0;
    return Text.getAsDouble(Decimal)
               ? std::nullopt
               : std::optional(AsFloat(bit_cast<uint64_t>(Decimal), Type::F64));
  }
  Text.consume_back("U");
  if (Text.getAsInteger(0, Bits))
    return std::nullopt;
  return (IsNegative ? -Bits : Bits) & maxUIntN(bitsOf(Of));
}

SmallVector<StringRef, 4> splitList(StringRef Text) {
  SmallVector<StringRef, 4> Parts;
  size_t Start = 0;
  int Depth = 0;
  for (size_t At = 0; At <= Text.size(); ++At) {
    const char Next = At < Text.size() ? Text[At] : ',';
    Depth += StringRef("{[(").contains(Next) - StringRef("}])").contains(Next);
    if (Next != ',' || (Depth && At < Text.size()))
      continue;
    if (const StringRef Part = Text.slice(Start, At).trim(); !Part.empty())
      Parts.push_back(Part);
    Start = At + 1;
  }
  return Parts;
}

SmallVector<StringRef, 4> membersOf(StringRef Text) {
  const bool IsList = Text.size() > 1 && StringRef("{(").contains(Text.front());
  return splitList(IsList ? Text.drop_front().drop_back() : Text);
}

SmallVector<Declaration, 1> parseDeclarations(StringRef Text) {
  Declaration Common;
  std::tie(Text, Common.Initialiser) = Text.split('=');
  Common.Initialiser = Common.Initialiser.trim();
  std::optional<Type> Of;
  uint64_t Elements = 1;
  bool DescribesPointee = false;
  while ((Text = Text.ltrim()).consume_front(".")) {
    const StringRef Word = Text.take_while(isInWord);
    Text = Text.substr(Word.size()).ltrim();
    uint32_t Number = 0;
    if (Word == "align" && !Text.consumeInteger(10, Number) &&
        !DescribesPointee)
      Common.Alignment = std::clamp(Number, 1U, 1024U);
    else if (Word == "attribute")
      Text = Text.split(')').second;
    else if (Word == "v2" || Word == "v4")
      Elements = Word.back() - '0';
    else if (Common.Space.empty() &&
             is_contained(
                 {"reg", "param", "local", "shared", "global", "const"}, Word))
      Common.Space = Word;
    else if (!Of)
      Of = typeNamed(Word.ends_with("16x2") ? "b32" : Word);
    DescribesPointee |= Word == "ptr";
  }
  if (!Of || Common.Space.empty() || (Common.Space == "reg" && Elements > 1))
    return {};
  Common.Of = *Of;
  Common.Bytes = Elements * bitsOf(*Of) / 8;
  Common.Alignment = std::max<uint32_t>(Common.Alignment, Common.Bytes);

  SmallVector<Declaration, 1> Declared;
  for (const StringRef Each : splitList(Text)) {
    Declaration &New = Declared.emplace_back(Common);
    New.Name = Each.substr(0, Each.find_first_of("<[")).rtrim();
    New.IsFamily = Each.contains('<');
    for (StringRef Rest = Each; !(Rest = Rest.split('[').second).empty();) {
      uint64_t Length = 0;
      Rest.consumeInteger(10, Length);
      New.Bytes = SaturatingMultiply(New.Bytes, Length);
    }
  }
  return Declared;
}

} // namespace regtrim::emu::ptx
