// The modifiers of an instruction, and the code that is emitted for it.
#include "Translator.h"

using namespace llvm;

namespace regtrim::emu::sass {

static Predicate guardOf(const SassInstruction &Source) {
  constexpr unsigned AlwaysTrue = 7;
  if (!Source.Guard)
    return {};
  const bool IsUniform = Source.Guard->Predicate >= FirstUniformPredicate;
  const unsigned Number = Source.Guard->Predicate -
                          (IsUniform ? FirstUniformPredicate : FirstPredicate);
  return {
      Number == AlwaysTrue
          ? number(1)
          : Operand::reg((IsUniform ? UniformPredicates : Predicates) + Number),
      Source.Guard->IsNegated};
}

Translator::Translator(const CodeLayout &Layout, const CubinData &Cubin,
                       size_t Index)
    : Layout(Layout), Source(Layout.Listing.Code[Index]),
      OwnAddress(Layout.Addresses[Index]),
      Group(Layout.IsInGroups[Index] ? Operand::reg(GroupMask) : Operand()),
      Cubin(Cubin), Guard(guardOf(Source)) {
  StringRef(Source.Modifiers)
      .split(Modifiers, '.', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  append_range(Operands, Source.Operands);
}

std::vector<Instruction> Translator::finish() {
  if (IsRefused || !Modifiers.empty() || hasOperand()) {
    Code.clear();
    emit({.Does = Op::NotModelled});
  }
  mergeLastMove();
  protectGuard();
  return std::move(Code);
}

/// Most handlers end by moving a temporary that they have just computed.
void Translator::mergeLastMove() {
  if (Code.size() < 2)
    return;
  const Instruction &Move = Code.back();
  Instruction &Before = Code[Code.size() - 2];
  const Operand From = Move.Args[0];
  if (Move.Does == Op::Move && !isFloat(Move.Of) && From.isRegister() &&
      From.Value >= Temporaries && From.Value < BarrierResult &&
      Before.Result.isRegister() && Before.Result.Value == From.Value &&
      (!Move.Result.IsWide || (From.IsWide && Before.Result.IsWide)) &&
      Before.Guard.Value == Move.Guard.Value) {
    Before.Result = Move.Result;
    Code.pop_back();
  }
}

/// An instruction may write the predicate that guards it.
void Translator::protectGuard() {
  const auto IsGuard = [&](Operand Each) {
    return Each.isRegister() && Each.Value == Guard.Value.Value;
  };
  if (!Guard.Value.isRegister() || Code.empty() ||
      none_of(drop_end(Code),
              [&](const Instruction &Each) { return IsGuard(Each.Result); }))
    return;
  const Operand Copy = Operand::reg(BarrierResult - 1);
  for (Instruction &Each : Code)
    if (IsGuard(Each.Guard))
      Each.Guard = Copy;
  Code.insert(Code.begin(),
              {.Does = Op::Move, .Result = Copy, .Args = {Guard.Value}});
}

bool Translator::take(StringRef Modifier) {
  const auto *Found = find(Modifiers, Modifier);
  if (Found == Modifiers.end())
    return false;
  Modifiers.erase(Found);
  return true;
}

void Translator::ignore(std::initializer_list<StringRef> Hints) {
  for (const StringRef Each : Hints)
    take(Each);
}

std::optional<Type> Translator::takeIntegerType() {
  return take<Type>({{"U8", Type::U8},
                     {"S8", Type::S8},
                     {"U16", Type::U16},
                     {"S16", Type::S16},
                     {"U32", U32},
                     {"S32", Type::S32},
                     {"U64", Type::U64},
                     {"S64", Type::S64}});
}

std::optional<Type> Translator::takeFloatType() {
  return take<Type>({{"F16", Type::F16},
                     {"BF16", Type::BF16},
                     {"F32", Type::F32},
                     {"F64", Type::F64}});
}

Rounding Translator::takeRounding() {
  return take<Rounding>({{"RN", Rounding::Nearest},
                         {"RZ", Rounding::TowardZero},
                         {"TRUNC", Rounding::TowardZero},
                         {"RM", Rounding::Down},
                         {"FLOOR", Rounding::Down},
                         {"RP", Rounding::Up},
                         {"CEIL", Rounding::Up}})
      .value_or(Rounding::Nearest);
}

uint8_t Translator::needRelation() {
  return need<int>({{"LT", Less},
                    {"EQ", Equal},
                    {"LE", Less | Equal},
                    {"GT", Greater},
                    {"NE", Less | Greater},
                    {"GE", Greater | Equal},
                    {"NUM", Less | Equal | Greater},
                    {"NAN", Unordered},
                    {"LTU", Unordered | Less},
                    {"EQU", Unordered | Equal},
                    {"LEU", Unordered | Less | Equal},
                    {"GTU", Unordered | Greater},
                    {"NEU", Unordered | Less | Greater},
                    {"GEU", Unordered | Greater | Equal}});
}

Operand Translator::temporary(unsigned Bits) {
  const uint32_t Words = Bits == 64 ? 2 : 1;
  // The last is kept for a copy of the guard.
  if (NextTemporary + Words >= BarrierResult) {
    refuse();
    NextTemporary = Temporaries;
  }
  const uint32_t First = std::exchange(NextTemporary, NextTemporary + Words);
  return Words == 2 ? Operand::pair(First) : Operand::reg(First);
}

void Translator::emit(Instruction What) {
  if (Guard.isAlways(false))
    return;
  if (Guard.Value.isRegister()) {
    What.Guard = Guard.Value;
    What.GuardIsNegated = Guard.IsNegated;
  }
  Code.push_back(What);
}

void Translator::onlyIf(Predicate Condition, function_ref<void()> Emit) {
  const Predicate Outer = std::exchange(Guard, {});
  // The lanes that the outer guard leaves out must compute the new one too.
  Guard = Outer.isAlways(true) ? Condition
          : Condition.isAlways(true)
              ? Outer
              : Predicate{select(Outer, valueOf(Condition), number(0))};
  Emit();
  Guard = Outer;
}

Operand Translator::compute(Instruction What) {
  What.Result = temporary(What.Does == Op::Compare ? 32 : bitsOf(What.Of));
  emit(What);
  return What.Result;
}

Operand Translator::compute(Op Does, Type Of, Operand A, Operand B, Operand C) {
  return compute({.Does = Does, .Of = Of, .Args = {A, B, C}});
}

Operand Translator::compare(Type Of, uint8_t Accepts, Operand A, Operand B) {
  return compute(
      {.Does = Op::Compare, .Of = Of, .Args = {A, B}, .Accepts = Accepts});
}

Operand Translator::convert(Type To, Type From, Operand Value) {
  return compute(
      {.Does = Op::Convert, .Of = To, .Args = {Value}, .From = From});
}

Operand Translator::select(Predicate Condition, Operand IfTrue, Operand IfFalse,
                           Type Of) {
  if (Condition.IsNegated)
    std::swap(IfTrue, IfFalse);
  if (!Condition.Value.isRegister())
    return Condition.Value.Value ? IfTrue : IfFalse;
  return compute(Op::Select, Of, IfTrue, IfFalse, Condition.Value);
}

Operand Translator::valueOf(Predicate Condition) {
  return Condition.IsNegated ? select(Condition, number(1), number(0))
                             : Condition.Value;
}

Operand Translator::field(Type Of, Operand Value, unsigned First,
                          unsigned Bits) {
  if (First + Bits < 32)
    Value = compute(Op::ShiftLeft, Of, Value, number(32 - First - Bits));
  return compute(Op::ShiftRight, Of, Value, number(32 - Bits));
}

void Translator::set(Operand Result, Operand Value) {
  if (Result.exists())
    emit({.Does = Op::Move,
          .Of = Result.IsWide ? Type::U64 : U32,
          .Result = Result,
          .Args = {Value}});
}

} // namespace regtrim::emu::sass
