// Reads the operands of an instruction as nvdisasm prints them.
#include "Translator.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim::emu::sass {

static StringRef withoutReuse(StringRef Text) {
  Text.consume_back(".reuse");
  return Text;
}

StringRef Translator::text() {
  const StringRef Text = peek();
  require(hasOperand());
  if (hasOperand())
    Operands.erase(Operands.begin());
  return withoutReuse(Text);
}

static std::optional<Predicate> parsePredicate(StringRef Text) {
  const bool IsNegated = Text.consume_front("!");
  const uint32_t First =
      Text.consume_front("U") ? UniformPredicates : Predicates;
  if (Text == "PT")
    return Predicate{number(1), IsNegated};
  if (Text.size() != 2 || Text[0] != 'P' || Text[1] < '0' || Text[1] > '6')
    return std::nullopt;
  return Predicate{Operand::reg(First + Text[1] - '0'), IsNegated};
}

bool Translator::nextIsPredicate() const {
  return parsePredicate(peek()).has_value();
}

bool Translator::takeOperands(ArrayRef<StringRef> Texts) {
  if (ArrayRef(Operands).take_front(Texts.size()) != Texts)
    return false;
  Operands.erase(Operands.begin(), Operands.begin() + Texts.size());
  return true;
}

bool Translator::takeSuffix(StringRef Suffix) {
  if (!hasOperand())
    return false;
  Operands.front() = withoutReuse(Operands.front());
  return Operands.front().consume_back(Suffix);
}

unsigned Translator::takePart() {
  for (const auto &[Suffix, First] : Choices<unsigned>{{".B0", 0},
                                                       {".B1", 8},
                                                       {".B2", 16},
                                                       {".B3", 24},
                                                       {".H0", 0},
                                                       {".H1", 16}})
    if (takeSuffix(Suffix))
      return First;
  return 0;
}

void Translator::splitOperand() {
  if (const auto [First, Second] = peek().split(' '); !Second.empty()) {
    Operands.front() = Second;
    Operands.insert(Operands.begin(), First);
  }
}

Predicate Translator::predicate() {
  const std::optional<Predicate> Found = parsePredicate(text());
  require(Found.has_value());
  return Found.value_or(Predicate());
}

Operand Translator::predicateResult() {
  const Predicate Found = predicate();
  require(!Found.IsNegated);
  return Found.Value.isRegister() ? Found.Value : Operand();
}

SmallVector<Operand, 2> Translator::predicateResults() {
  SmallVector<Operand, 2> Results;
  while (nextIsPredicate())
    if (const Operand Next = predicateResult(); Next.exists())
      Results.push_back(Next);
  return Results;
}

/// With more than 64 \p Bits, it gives the first pair.
std::optional<Operand> Translator::parseRegister(StringRef Text,
                                                 unsigned Bits) {
  const bool IsUniform = Text.consume_front("U");
  if (Text == "RZ")
    return number(0);
  uint64_t Number = 0;
  if (!Text.consume_front("R") || Text.getAsInteger(10, Number) || Number > 255)
    return std::nullopt;
  Number += IsUniform ? UniformRegisters : GeneralRegisters;
  if (Number + divideCeil(Bits, 32) >
      (IsUniform ? GeneralRegisters : EndOfRegisters))
    return std::nullopt;
  return Bits >= 64 ? Operand::pair(Number) : Operand::reg(Number);
}

Operand Translator::result(unsigned Bits) {
  const std::optional<Operand> Found = parseRegister(text(), Bits);
  require(Found.has_value());
  return Found && Found->isRegister() ? *Found : Operand();
}

/// Splits `(name + 0x10)`, or a name alone.
static std::pair<StringRef, StringRef> splitSymbol(StringRef Text) {
  if (Text.consume_front("("))
    Text.consume_back(")");
  return Text.split(" + ");
}

/// In relocatable code, a number may be the address of a symbol.
std::optional<uint64_t> Translator::parseNumber(StringRef Text) {
  const bool IsHigh = Text.consume_front("32@hi("),
             IsAddress = IsHigh || Text.consume_front("32@lo(");
  if (IsAddress || Text.consume_front("`(")) {
    auto [Symbol, Added] = splitSymbol(Text.drop_back(!Text.empty()));
    std::optional<uint64_t> Value;
    uint64_t Offset = 0;
    if (Added.consume_back("@srel"))
      Value = Layout.addressOf(Added);
    else if (!Added.empty() && Added.getAsInteger(0, Offset))
      return std::nullopt;
    else if (IsAddress)
      Value = Layout.addressOf(Symbol).value_or(addressOfVariable(Symbol));
    else
      Value = Cubin.offsetOf(Symbol);
    if (!Value)
      return std::nullopt;
    return IsHigh ? Hi_32(*Value + Offset) : Lo_32(*Value + Offset);
  }
  const bool IsNegative = Text.consume_front("-");
  uint64_t Value = 0;
  if (!Text.consume_front("0x") || Text.getAsInteger(16, Value))
    return std::nullopt;
  return IsNegative ? -Value : Value;
}

/// A register, a number or a constant.
Operand Translator::parseBits(StringRef Text, unsigned Bits) {
  if (const auto Register = parseRegister(Text, Bits))
    return *Register;
  if (const auto Value = parseNumber(Text))
    return number(Bits >= 64 ? *Value : Lo_32(*Value));
  return parseConstant(Text, Bits >= 64 ? Type::U64 : U32, Bits >= 64 ? 64 : 32)
      .front();
}

Operand Translator::integer(unsigned Bits) { return parseBits(text(), Bits); }

Term Translator::term(unsigned Bits) {
  StringRef Text = text();
  const auto Sign = Text.starts_with("-0x")   ? Term::Sign::Plus
                    : Text.consume_front("-") ? Term::Sign::Minus
                    : Text.consume_front("~") ? Term::Sign::Inverted
                                              : Term::Sign::Plus;
  return {parseBits(Text, Bits), Sign};
}

uint64_t Translator::immediate(unsigned Bits) {
  const Operand Found = integer(Bits);
  require(!Found.isRegister());
  return Found.Value;
}

StringRef Translator::label() {
  StringRef Text = text();
  require(Text.consume_front("`(") && Text.consume_back(")"));
  return Text;
}

static const fltSemantics &semanticsOf(Type Of) {
  return Of == Type::F16    ? APFloat::IEEEhalf()
         : Of == Type::BF16 ? APFloat::BFloat()
         : Of == Type::F32  ? APFloat::IEEEsingle()
                            : APFloat::IEEEdouble();
}

/// nvdisasm prints no NaN's payload, although the bits may be no float at all,
/// such as the high half of a double. So those come from the cubin.
std::optional<uint64_t> Translator::parseReal(StringRef Text, Type Of,
                                              unsigned FirstEncodedBit) {
  const bool IsNegative = Text.starts_with("-");
  const StringRef Magnitude = Text.ltrim("+-");
  APFloat Value = APFloat::getInf(semanticsOf(Of), IsNegative);
  if (Magnitude == "QNAN" || Magnitude == "SNAN") {
    const auto Encoded = Cubin.encodedImmediate(
        Layout.Sections[Hi_32(OwnAddress)], Source.Offset);
    const uint64_t Bits = Encoded.value_or(0) >> FirstEncodedBit;
    Value = APFloat(
        semanticsOf(Of),
        APInt(64, Of == Type::F64 ? Bits << 32 : Bits).trunc(bitsOf(Of)));
    require(Value.isNaN() && Value.isNegative() == IsNegative);
  } else if (Magnitude != "INF" &&
             (Magnitude.empty() || !isDigit(Magnitude.front()) ||
              Magnitude.size() > 64 || Magnitude.starts_with("0x") ||
              errorToBool(
                  Value.convertFromString(Text, APFloat::rmNearestTiesToEven)
                      .takeError()))) {
    return std::nullopt;
  }
  return Value.bitcastToAPInt().getZExtValue();
}

/// Takes the signs off `-|R2|`, and gives them in an operand with no value.
static Operand takeSigns(StringRef &Text) {
  Operand Signs;
  Signs.Negate = Text.consume_front("-");
  Signs.Absolute =
      Text.size() > 2 && Text.starts_with("|") && Text.ends_with("|");
  if (Signs.Absolute)
    Text = Text.drop_front().drop_back();
  return Signs;
}

static Operand withSigns(Operand Value, Operand Signs, Type Of) {
  const uint64_t SignBit = 1ULL << (bitsOf(Of) - 1);
  if (!Value.isRegister())
    return number((Value.Value & ~(Signs.Absolute ? SignBit : 0)) ^
                  (Signs.Negate ? SignBit : 0));
  Value.Absolute = Signs.Absolute;
  Value.Negate = Signs.Negate;
  return Value;
}

Operand Translator::real(Type Of) {
  const unsigned First = bitsOf(Of) == 16 ? takePart() : 0;
  require(First % 16 == 0);
  StringRef Text = text();
  if (const auto Bits = parseReal(Text, Of, 0))
    return number(*Bits);
  const Operand Signs = takeSigns(Text);
  const Operand Value = parseBits(Text, std::max(bitsOf(Of), 32U));
  return withSigns(First ? field(U32, Value, First, 16) : Value, Signs, Of);
}

Operand Translator::highHalfOfDouble() {
  if (parseReal(peek(), Type::F64, 0))
    return real(Type::F64);
  return compute(Op::Pack, Type::U64, number(0),
                 compute(Op::Move, Type::F32, real(Type::F32)));
}

std::array<Operand, 2> Translator::halves(Type Of) {
  if (const auto High = parseReal(peek(), Of, 16)) {
    text();
    const auto Low = parseReal(text(), Of, 0);
    require(Low.has_value());
    return {number(Low.value_or(0)), number(*High)};
  }
  const bool BothLow = takeSuffix(".H0_H0"), BothHigh = takeSuffix(".H1_H1");
  StringRef Text = text().rtrim();
  const Operand Signs = takeSigns(Text);
  const Operand Word = parseBits(Text, 32);
  const Operand Low = Word.isRegister() ? Word : number(Word.Value & 0xffff);
  const Operand High = BothLow             ? Low
                       : Word.isRegister() ? field(U32, Word, 16, 16)
                                           : number(Word.Value >> 16);
  return {withSigns(BothHigh ? High : Low, Signs, Of),
          withSigns(High, Signs, Of)};
}

/// Reads what is in the brackets of `[R2.X4+UR4+0x10]`.
Address Translator::parseSum(StringRef Text, Space Where) {
  const Type Of = Where == Space::Generic ? Type::U64 : U32;
  Address Sum{.Base = number(0), .Where = Where};
  do {
    // A symbol comes last, and may have a plus sign in it.
    StringRef Part = Text.starts_with("`") ? Text : Text.split('+').first;
    Text = Text.substr(Part.size() + 1);
    if (const auto Offset = parseNumber(Part)) {
      Sum.Offset += static_cast<int32_t>(*Offset);
      continue;
    }
    const unsigned Scale = Part.consume_back(".X4")    ? 2
                           : Part.consume_back(".X8")  ? 3
                           : Part.consume_back(".X16") ? 4
                                                       : 0;
    const unsigned Bits = Part.consume_back(".U32") ? 32 : bitsOf(Of);
    if (Bits == 64)
      Part.consume_back(".64");
    const std::optional<Operand> Register = parseRegister(Part, Bits);
    require(Register.has_value());
    if (!Register || !Register->isRegister())
      continue;
    const Operand Scaled =
        Scale ? compute(Op::ShiftLeft, Of, *Register, number(Scale))
              : *Register;
    Sum.Base =
        Sum.Base.isRegister() ? compute(Op::Add, Of, Sum.Base, Scaled) : Scaled;
  } while (!Text.empty());
  return Sum;
}

Address Translator::address(Space Where) {
  StringRef Text = text();
  // A descriptor only says how to cache the access.
  if (Text.starts_with("desc["))
    Text = Text.split(']').second;
  require(Text.consume_front("[") && Text.consume_back("]"));
  return parseSum(Text, Where);
}

Operand Translator::loadConstant(uint32_t At, Type Of) {
  const Operand Known = Cubin.knownWord(At);
  if (bitsOf(Of) == 32 && Known.exists())
    return Known;
  const std::optional<uint64_t> Generic =
      Cubin.genericAddress(At, bitsOf(Of) / 8);
  if (bitsOf(Of) == 64 && (Known.exists() || !Generic || *Generic % 8)) {
    // One load may take two variables that happen to be neighbours, or two
    // elements that only the bank aligns.
    const Operand Low = loadConstant(At, U32), High = loadConstant(At + 4, U32);
    return Low.isRegister() || High.isRegister()
               ? compute(Op::Pack, Type::U64, Low, High)
               : number(Make_64(High.Value, Low.Value));
  }
  require(Generic.has_value());
  return compute(Op::Load, Of, number(Generic.value_or(0)));
}

SmallVector<Operand, 4> Translator::parseConstant(StringRef Text, Type Of,
                                                  unsigned Bits) {
  require(Text.consume_front("c[") && Text.consume_back("]"));
  auto [BankText, Sum] = Text.split(']');
  std::optional<uint64_t> Number = UserBank;
  if (Text.starts_with("`")) {
    Sum = Text;
  } else {
    Number = parseNumber(BankText);
    Sum = Sum.ltrim();
    require(Sum.consume_front("[") && Number && *Number < BankCount);
  }
  Address From = parseSum(Sum, Space::Constant);
  // An offset in the upper half of a bank is printed as a negative number.
  if (!From.Base.isRegister() && From.Offset < 0)
    From.Offset += BankBytes;
  From.Offset += Number.value_or(0) % BankCount * BankBytes;
  // From sm_100 on, the size of a cluster picks one of several sizes of dynamic
  // shared memory. There are no clusters here.
  if (const Operand Known = Cubin.knownWord(From.Offset);
      Known.isRegister() && Known.Value == DynamicSharedBytes)
    From.Base = number(0);

  SmallVector<Operand, 4> Parts;
  for (unsigned Done = 0; Done < Bits; Done += bitsOf(Of))
    Parts.push_back(From.Base.isRegister()
                        ? compute({.Does = Op::Load,
                                   .Of = Of,
                                   .Args = {From.Base},
                                   .Where = Space::Constant,
                                   .Offset = From.Offset + Done / 8})
                        : loadConstant(From.Offset + Done / 8, Of));
  return Parts;
}

Operand Translator::constantWord(uint64_t Bank, uint64_t Offset) {
  require(Bank < BankCount && Offset < BankBytes);
  return loadConstant(Bank % BankCount * BankBytes + Offset % BankBytes, U32);
}

SmallVector<Operand, 4> Translator::constant(Type Of, unsigned Bits) {
  return parseConstant(text(), Of, Bits);
}

} // namespace regtrim::emu::sass
