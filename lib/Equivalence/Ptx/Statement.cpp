// Reads an instruction's modifiers and operands, and emits its translation.
#include "Statement.h"

#include "../Run/Arithmetic.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim::emu::ptx {

Statement::Statement(StringRef Text, Names &Known, Program &Into)
    : Known(Known), Into(Into), FirstEmitted(Into.Code.size()) {
  StringRef Predicate;
  if (Text.consume_front("@")) {
    GuardIsNegated = Text.consume_front("!");
    std::tie(Predicate, Text) = getToken(Text);
  }
  const size_t End = Text.ltrim().find_first_of(" \t\n([{");
  const StringRef Opcode = Text.ltrim().substr(0, End);
  Operands = splitList(Text.ltrim().substr(End));
  Name = Opcode.split('.').first;
  SplitString(Opcode.split('.').second, Modifiers, ".");
  if (Predicate.empty())
    return;
  Operand Found = result(Predicate);
  // The instruction may overwrite its own guard before it is done.
  if (Found.isRegister() && !Operands.empty() &&
      is_contained(split(Operands[0], '|'), Predicate))
    Found = compute(Op::Move, Type::U8, Found);
  Guard = Found;
}

bool Statement::finish() {
  if (!IsRefused && Modifiers.empty())
    return true;
  Into.Code.resize(FirstEmitted);
  Guard = {};
  emit({.Does = Op::NotModelled});
  return false;
}

bool Statement::take(StringRef Modifier) {
  auto *const Found = find(Modifiers, Modifier);
  if (Found == Modifiers.end())
    return false;
  Modifiers.erase(Found);
  return true;
}

std::optional<size_t> Statement::takeOneOf(ArrayRef<StringRef> Choices) {
  for (const auto [Number, Each] : enumerate(Choices))
    if (take(Each))
      return Number;
  return std::nullopt;
}

void Statement::takeAllOf(ArrayRef<StringRef> Prefixes) {
  erase_if(Modifiers, [&](StringRef Each) {
    return is_contained(Prefixes, Each.split("::").first);
  });
}

Type Statement::takeType() {
  for (const StringRef Each : Modifiers) {
    const bool IsPair = Each == "f16x2" || Each == "bf16x2";
    if (const auto Found = typeNamed(IsPair ? Each.drop_back(2) : Each)) {
      IsPacked |= IsPair;
      take(Each);
      return *Found;
    }
  }
  refuse();
  return Type::U32;
}

std::optional<Rounding> Statement::takeRounding() {
  const auto Found = takeOneOf({"rn", "rz", "rm", "rp"});
  return Found ? std::optional(static_cast<Rounding>(*Found)) : std::nullopt;
}

StringRef Statement::text(size_t Number) {
  IsRefused |= Number >= Operands.size();
  return Number < Operands.size() ? Operands[Number] : "";
}

Operand Statement::source(StringRef Text, Type Of) {
  if (const auto Bits = parseLiteral(Text, Of))
    return number(*Bits);
  if (Text.consume_front("!") && !Text.starts_with("!"))
    return compute(Op::Xor, Type::U8, source(Text, Of), number(1));
  if (const auto Found = Known.find(Text))
    return *Found;
  if (const auto [Base, Offset] = Text.split('+'); !Offset.empty())
    if (const auto Bits = parseLiteral(Offset.trim(), Type::U64))
      return compute(Op::Add, Type::U64, source(Base.trim(), Of),
                     number(*Bits));

  const auto [Register, Axis] = Text.split('.');
  const StringRef Triples[] = {"%tid", "%ctaid", "%ntid", "%nctaid"};
  if (const auto *Found = find(Triples, Register);
      Found != std::end(Triples) && is_contained({"x", "y", "z"}, Axis))
    return Operand::reg(3 * (Found - Triples) + Axis.front() - 'x');
  const Operand Lane = Operand::reg(LaneId);
  if (Text == "%laneid")
    return Lane;
  if (Text == "%dynamic_smem_size")
    return Operand::reg(DynamicSharedBytes);
  if (Text == "WARP_SZ")
    return number(WarpLanes);
  if (Text.consume_front("%lanemask_") &&
      is_contained({"eq", "lt", "le", "gt", "ge"}, Text)) {
    const uint64_t First = Text == "eq"                   ? 1
                           : Text == "lt" || Text == "ge" ? ~0U
                                                          : ~1U;
    return compute(Op::Xor, Type::U32,
                   compute(Op::ShiftLeft, Type::U32, number(First), Lane),
                   number(Text.starts_with("l") ? ~0U : 0));
  }
  refuse();
  return number(0);
}

Operand Statement::result(StringRef Text) {
  if (Text.empty() || Text == "_")
    return {};
  const auto Found = Known.find(Text);
  if (Found && Found->isRegister())
    return *Found;
  refuse();
  return {};
}

void Statement::address(size_t Number, Instruction &Step) {
  StringRef Text = text(Number);
  IsRefused |= !Text.consume_front("[") || !Text.consume_back("]");
  const auto [Base, Offset] = Text.split('+');
  const auto Bits = Offset.empty() ? 0 : parseLiteral(Offset.trim(), Type::U64);
  IsRefused |= !Bits;
  Step.Args[0] = source(Base.trim(), Type::U64);
  Step.Offset = static_cast<int64_t>(Bits.value_or(0));
}

void Statement::emit(Instruction Step) {
  Step.Origin = Into.Origins.size() - 1;
  if (!Step.Guard.exists()) {
    Step.Guard = Guard;
    Step.GuardIsNegated = GuardIsNegated;
  } else {
    IsRefused |= Guard.exists();
  }
  LastTemporary = {};
  Into.Code.push_back(Step);
}

Operand Statement::compute(Instruction Step) {
  if (isArithmetic(Step.Does) && !Step.IsCondition && !isFloat(Step.Of) &&
      !isFloat(argumentType(Step)) && Step.Does != Op::Divide &&
      Step.Does != Op::Remainder &&
      none_of(Step.Args, std::mem_fn(&Operand::isRegister))) {
    Lanes Out;
    evaluate(
        Step,
        {{{Step.Args[0].Value}, {Step.Args[1].Value}, {Step.Args[2].Value}}}, 1,
        Out);
    return number(Out[0]);
  }
  Step.Result =
      Known.newRegister(Step.Does == Op::Pack ||
                        (Step.Does != Op::Compare && bitsOf(Step.Of) == 64));
  emit(Step);
  return LastTemporary = Step.Result;
}

void Statement::assign(Operand To, Operand From) {
  if (!To.exists())
    return;
  if (From.isRegister() && LastTemporary.isRegister() &&
      From.Value == LastTemporary.Value && !From.Negate && !From.Absolute) {
    if (Into.Registers == From.Value + 1 + From.IsWide)
      Into.Registers = From.Value;
    Into.Code.back().Result = To;
    LastTemporary = {};
    return;
  }
  emit({.Does = Op::Move, .Result = To, .Args = {From}});
}

} // namespace regtrim::emu::ptx
