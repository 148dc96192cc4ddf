// Branches, calls, and the instructions that make lanes meet again.
#include "Translator.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace regtrim::emu::sass {
namespace {

constexpr uint64_t InstructionBytes = 16;

/// Some instructions have a second condition besides their guard.
Predicate takeCondition(Translator &T) {
  return T.nextIsPredicate() ? T.predicate() : Predicate();
}

Operand activeLanes(Translator &T) {
  return T.compute(Op::Ballot, U32, number(1));
}

/// The whole warp is written `~URZ`.
Operand takeLanes(Translator &T) {
  return T.takeOperands({"~URZ"}) ? number(~0U) : T.integer();
}

void branchTo(Translator &T, StringRef Label) {
  T.require(T.Layout.addressOf(Label).has_value());
  T.emit(
      {.Does = Op::Branch,
       .Target = static_cast<uint32_t>(T.Layout.Listing.Labels.lookup(Label))});
}

void jumpTo(Translator &T, Operand Address, uint64_t Base) {
  T.emit({.Does = Op::Jump,
          .Of = Type::U64,
          .Args = {Address},
          .Offset = static_cast<int64_t>(Base)});
}

/// Whether exactly the lanes of a mask are here, and pass both conditions.
Predicate takeConvergence(Translator &T, Predicate Condition) {
  const Predicate Guard = T.takeGuard();
  const Operand Lanes = takeLanes(T);
  const Operand Passing = T.compute(
      Op::Ballot, U32, T.select(Guard, T.valueOf(Condition), number(0)));
  return {T.compute(Op::And, U32, T.compare(U32, Equal, Passing, Lanes),
                    T.compare(U32, Equal, activeLanes(T), Lanes))};
}

/// DIV and CONV choose between a fast path, for lanes that are known to be
/// together, and a slow one that is right in either case.
void translateBranch(Translator &T) {
  // The last two are left from the calls that ptxas writes for some branches.
  T.ignore({"U", "REL", "NOINC"});
  Predicate Condition = takeCondition(T);
  if (T.take("DIV"))
    Condition = !takeConvergence(T, Condition);
  else if (T.take("CONV"))
    Condition = takeConvergence(T, Condition);
  T.onlyIf(Condition, [&] { branchTo(T, T.label()); });
}

void translateIndirectBranch(Translator &T) {
  T.splitOperand();
  const Operand Offset = T.integer(64);
  jumpTo(T, Offset, T.OwnAddress + InstructionBytes + T.immediate(64));
}

/// What an address in a register counts from: a label, or zero.
uint64_t takeBase(Translator &T) {
  if (T.take("ABS"))
    return T.hasOperand() ? T.immediate(64) : 0;
  const auto Base = T.Layout.addressOf(T.label());
  T.require(T.take("REL") && Base);
  return Base.value_or(0);
}

/// These are in the driver. Arguments begin in R4, where the result goes too.
constexpr StringLiteral Print = "vprintf", FailAssertion = "__assertfail";

void callDriver(Translator &T, StringRef Function) {
  constexpr uint32_t First = GeneralRegisters + 4;
  if (Function == FailAssertion)
    return T.emit({.Does = Op::Trap});
  T.emit({.Does = Op::Print,
          .Result = Operand::reg(First),
          .Args = {Operand::pair(First), Operand::pair(First + 2)}});
}

/// The caller has already put the address to return to in a register.
void translateCall(Translator &T) {
  T.require(T.take("NOINC"));
  if (T.peek().starts_with("`")) {
    T.ignore({"REL", "ABS"});
    const StringRef Callee = T.label();
    return Callee == Print || Callee == FailAssertion ? callDriver(T, Callee)
                                                      : branchTo(T, Callee);
  }
  T.splitOperand();
  const Operand Callee = T.integer(64);
  const bool MayBeInDriver = T.Source.has("ABS");
  const uint64_t Base = takeBase(T);
  if (!MayBeInDriver)
    return jumpTo(T, Callee, Base);
  const auto Is = [&](StringRef Function) {
    return Predicate{T.compare(Type::U64, Equal, Callee,
                               number(addressOfVariable(Function) - Base))};
  };
  T.onlyIf(Is(FailAssertion), [&] { callDriver(T, FailAssertion); });
  T.onlyIf(!Is(Print), [&] { jumpTo(T, Callee, Base); });
  callDriver(T, Print);
}

void translateReturn(Translator &T) {
  T.require(T.take("NODEC"));
  T.onlyIf(takeCondition(T), [&] {
    T.splitOperand();
    const Operand Address = T.integer(64);
    jumpTo(T, Address, takeBase(T));
  });
}

void translateCodeAddress(Translator &T) {
  const Operand Result = T.result(64);
  const auto Address =
      T.hasOperand() ? T.Layout.addressOf(T.label()) : T.OwnAddress;
  T.require(Address.has_value());
  T.set(Result, number(Address.value_or(0)));
}

void translateExit(Translator &T) {
  T.onlyIf(takeCondition(T), [&] { T.emit({.Does = Op::Exit}); });
}

void translateTrap(Translator &T) {
  T.require(T.take("TRAP"));
  T.immediate();
  T.emit({.Does = Op::Trap});
}

/// B0 to B15 hold the lanes that are to meet again.
Operand takeConvergenceMask(Translator &T) {
  T.ignore({"RECONVERGENT", "RELIABLE"});
  StringRef Text = T.text();
  unsigned Number = 0;
  if (!Text.consume_front("B") || Text.getAsInteger(10, Number) ||
      Number >= UniformRegisters - ConvergenceMasks) {
    T.refuse();
    return {};
  }
  return Operand::reg(ConvergenceMasks + Number);
}

void translateBeginDivergence(Translator &T) {
  const Operand Mask = takeConvergenceMask(T);
  T.label();
  T.set(Mask, activeLanes(T));
}

void translateEndDivergence(Translator &T) {
  T.emit({.Does = Op::WarpSync, .Args = {takeConvergenceMask(T)}});
}

void translateBreak(Translator &T) {
  T.onlyIf(takeCondition(T), [&] {
    T.emit({.Does = Op::LeaveMask, .Result = takeConvergenceMask(T)});
  });
}

/// A function saves its caller's masks in registers, and restores them.
void translateMoveMask(Translator &T) {
  T.require(T.take("32"));
  if (T.peek().starts_with("B")) {
    const Operand Mask = takeConvergenceMask(T);
    return T.set(Mask, T.integer());
  }
  const Operand Result = T.result(), Mask = takeConvergenceMask(T);
  T.set(Result, Mask);
  if (T.take("CLEAR"))
    T.set(Mask, number(0));
}

void translateWarpSync(Translator &T) {
  T.ignore({"EXCLUSIVE"});
  const Operand Lanes = T.take("ALL") ? number(~0U) : T.integer();
  if (T.take("COLLECTIVE"))
    T.label();
  T.set(Operand::reg(GroupMask), Lanes);
  T.emit({.Does = Op::WarpSync, .Args = {Lanes}});
}

/// Waits for earlier instructions, which have all finished here.
void translateWait(Translator &T) {
  T.ignore({"LE"});
  while (T.hasOperand())
    T.text();
}

} // namespace

Handler controlHandler(StringRef Opcode) {
  return StringSwitch<Handler>(Opcode)
      .Case("BRA", translateBranch)
      .Cases({"BRX", "BRXU"}, translateIndirectBranch)
      .Case("CALL", translateCall)
      .Case("RET", translateReturn)
      .Case("LEPC", translateCodeAddress)
      .Case("EXIT", translateExit)
      .Case("BPT", translateTrap)
      .Case("BSSY", translateBeginDivergence)
      .Case("BSYNC", translateEndDivergence)
      .Case("BREAK", translateBreak)
      .Case("BMOV", translateMoveMask)
      .Case("WARPSYNC", translateWarpSync)
      .Cases({"DEPBAR", "NANOSLEEP"}, translateWait)
      .Cases(
          {"NOP", "YIELD", "ENDCOLLECTIVE", "LDGDEPBAR", "ERRBAR", "CGAERRBAR"},
          [](Translator &) {})
      .Default(nullptr);
}

} // namespace regtrim::emu::sass
