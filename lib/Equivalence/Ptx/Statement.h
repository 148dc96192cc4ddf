// One PTX instruction while it is translated. Its modifiers are taken one by
// one; if any is left over, or an operand is not understood, the instruction is
// not modelled.
#pragma once

#include "Names.h"

namespace regtrim::emu::ptx {

class Statement {
public:
  Statement(llvm::StringRef Text, Names &Known, Program &Into);

  /// Replaces what was emitted with Op::NotModelled, unless all was understood.
  bool finish();
  void refuse() { IsRefused = true; }
  bool isGuarded() const { return Guard.exists(); }

  bool take(llvm::StringRef Modifier);
  /// Takes the first of \p Choices that is there, and gives its position.
  std::optional<size_t> takeOneOf(llvm::ArrayRef<llvm::StringRef> Choices);
  void takeAllOf(llvm::ArrayRef<llvm::StringRef> Prefixes);
  /// Takes the first type. It sets IsPacked for `f16x2` and `bf16x2`.
  Type takeType();
  std::optional<Rounding> takeRounding();

  llvm::StringRef text(size_t Number);
  Operand source(llvm::StringRef Text, Type Of);
  Operand source(size_t Number, Type Of) { return source(text(Number), Of); }
  /// Absent for `_`.
  Operand result(llvm::StringRef Text);
  Operand result() { return result(text(0).split('|').first.rtrim()); }
  /// The `p` of `d|p`, if there is one.
  Operand secondResult() { return result(text(0).split('|').second.ltrim()); }
  /// Sets the first argument and the offset of \p Step from `[base+offset]`.
  void address(size_t Number, Instruction &Step);

  void emit(Instruction Step);
  /// Emits into a new register, or folds immediates.
  Operand compute(Instruction Step);
  Operand compute(Op Does, Type Of, Operand A, Operand B = {}, Operand C = {}) {
    return compute({.Does = Does, .Of = Of, .Args = {A, B, C}});
  }
  Operand compare(uint8_t Accepts, Type Of, Operand A, Operand B) {
    return compute(
        {.Does = Op::Compare, .Of = Of, .Args = {A, B}, .Accepts = Accepts});
  }
  Operand convert(Type To, Type From, Operand A) {
    return compute({.Does = Op::Convert, .Of = To, .Args = {A}, .From = From});
  }
  /// Makes \p From the value of \p To, with no copy if it was just computed.
  void assign(Operand To, Operand From);
  void give(Operand From) { assign(result(), From); }

  llvm::StringRef Name; ///< `add` in `add.s32`.
  llvm::SmallVector<llvm::StringRef, 4> Operands;
  bool IsPacked = false;
  Names &Known;

private:
  Program &Into;
  llvm::SmallVector<llvm::StringRef, 4> Modifiers;
  const size_t FirstEmitted;
  Operand Guard, LastTemporary;
  bool GuardIsNegated = false, IsRefused = false;
};

inline Operand number(uint64_t Bits) { return Operand::immediate(Bits); }

/// What `relu` does: a negative number becomes zero.
Operand rectify(Statement &S, Type Of, Operand Value);

/// Of two 16-bit values in one register. The low one needs no instruction.
Operand highHalf(Statement &S, Operand Pair);
Operand joinHalves(Statement &S, Operand Low, Operand High);

// Each returns false if the instruction is not of its family.
bool translateInteger(Statement &S, Type Of, Operand Carry);
bool translateFloat(Statement &S, Type Of);
bool translateChoice(Statement &S);
bool translateMove(Statement &S);
bool translateAccess(Statement &S);
bool translateTexture(Statement &S);
bool translateCollective(Statement &S);

} // namespace regtrim::emu::ptx
