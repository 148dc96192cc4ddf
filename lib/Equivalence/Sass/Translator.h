// Translates one instruction of SASS. A handler takes the modifiers that it
// knows and the operands in order, and emits what they mean. If anything is
// left over or is not understood, the whole instruction is not modelled.
//
// NVIDIA does not document SASS. What the handlers assume of it is tested
// against a GPU in test/equivalence/instructions.
#pragma once

#include "CubinData.h"
#include "regtrim/MachineCode/Sass.h"

namespace regtrim::emu::sass {

/// Where each file of SASS registers begins among those of the program. Uniform
/// registers are kept in every lane, like the others.
enum RegisterFile : uint32_t {
  Temporaries = FirstFreeRegister,
  BarrierResult = Temporaries + 48, ///< Of the last BAR.RED.
  GroupMask,                        ///< The lanes that the last WARPSYNC named.
  Predicates,
  UniformPredicates = Predicates + 7,
  ConvergenceMasks = UniformPredicates + 7,
  UniformRegisters = ConvergenceMasks + 16,
  GeneralRegisters = UniformRegisters + 80,
  EndOfRegisters = GeneralRegisters + 255
};

constexpr Type U32 = Type::U32;

inline Operand number(uint64_t Bits) { return Operand::immediate(Bits); }
inline bool isNumber(Operand Value, uint64_t Bits) {
  return Value.Is == Operand::Kind::Immediate && Value.Value == Bits;
}

struct Predicate {
  Operand Value = number(1);
  bool IsNegated = false;

  Predicate operator!() const { return {Value, !IsNegated}; }
  bool isAlways(bool Truth) const {
    return isNumber(Value, Truth != IsNegated);
  }
};

/// A term of a sum, which may be written `-R2` or `~R2`.
struct Term {
  enum class Sign : uint8_t { Plus, Minus, Inverted };
  Operand Value;
  Sign Is = Sign::Plus;
};

struct Address {
  Operand Base;
  int64_t Offset = 0;
  Space Where = Space::Generic;
};

/// The addresses of a listing's instructions. The high half of one is the
/// number of its section, and the low half the offset that nvdisasm prints.
struct CodeLayout {
  explicit CodeLayout(const SassListing &Listing);
  std::optional<uint64_t> addressOf(llvm::StringRef Label) const;

  const SassListing &Listing;
  std::vector<uint64_t> Addresses;
  std::vector<llvm::StringRef> Sections; ///< The first function of each.
  /// Whether an instruction follows a WARPSYNC whose lanes may have named
  /// different groups. The hardware runs those one after another.
  std::vector<bool> IsInGroups;
};

template <typename Value>
using Choices = std::initializer_list<std::pair<llvm::StringRef, Value>>;

class Translator {
public:
  Translator(const CodeLayout &Layout, const CubinData &Cubin, size_t Index);

  /// The instructions that were emitted. Their targets are still positions in
  /// the listing.
  std::vector<Instruction> finish();
  void refuse() { IsRefused = true; }
  void require(bool IsUnderstood) { IsRefused |= !IsUnderstood; }

  // Modifiers.

  bool take(llvm::StringRef Modifier);
  /// Takes modifiers that do not change what is computed.
  void ignore(std::initializer_list<llvm::StringRef> Hints);
  /// The first modifier that is one of \p Among.
  template <typename Value> std::optional<Value> take(Choices<Value> Among) {
    for (const llvm::StringRef Modifier : Modifiers)
      for (const auto &[Name, Meaning] : Among)
        if (Name == Modifier && take(Name))
          return Meaning;
    return std::nullopt;
  }
  template <typename Value> Value need(Choices<Value> Among) {
    const std::optional<Value> Found = take(Among);
    require(Found.has_value());
    return Found.value_or(Among.begin()->second);
  }
  std::optional<Type> takeIntegerType();
  std::optional<Type> takeFloatType();
  Rounding takeRounding();
  /// Bits of Instruction::Accepts.
  uint8_t needRelation();

  // Operands. Each of these takes the next, and emits what is needed to read
  // it. A result that is thrown away, such as RZ, does not exist.

  bool hasOperand() const { return !Operands.empty(); }
  llvm::StringRef peek() const { return hasOperand() ? Operands.front() : ""; }
  llvm::StringRef text();
  bool nextIsPredicate() const;
  /// Takes the next operands, if they are written exactly so.
  bool takeOperands(llvm::ArrayRef<llvm::StringRef> Texts);
  /// Takes \p Suffix off the next operand.
  bool takeSuffix(llvm::StringRef Suffix);
  /// Takes `.B2` or `.H1` off the next operand, and gives the bit at which that
  /// part of it begins.
  unsigned takePart();
  /// Makes two operands of the next, if a space alone separates them.
  void splitOperand();

  Operand result(unsigned Bits = 32);
  Operand predicateResult();
  /// As many as there are, without those that are thrown away.
  llvm::SmallVector<Operand, 2> predicateResults();
  Predicate predicate();
  Operand integer(unsigned Bits = 32);
  Term term(unsigned Bits = 32);
  uint64_t immediate(unsigned Bits = 32);
  Operand real(Type Of);
  /// A double whose high half alone is given.
  Operand highHalfOfDouble();
  /// The low and the high half of an operand of a packed instruction.
  std::array<Operand, 2> halves(Type Of);
  Address address(Space Where);
  /// The words of an operand `c[bank][offset]` that has \p Bits.
  llvm::SmallVector<Operand, 4> constant(Type Of, unsigned Bits);
  /// The word that `c[Bank][Offset]` would name. It takes no operand.
  Operand constantWord(uint64_t Bank, uint64_t Offset);
  /// The name in an operand such as "`(.L_x_3)".
  llvm::StringRef label();

  // Emitting. A handler computes into temporaries, and sets the results last,
  // since a result may be one of the operands.

  /// Gives it a temporary for its result, as wide as its type unless it is a
  /// comparison.
  Operand compute(Instruction What);
  Operand compute(Op Does, Type Of, Operand A, Operand B = {}, Operand C = {});
  Operand compare(Type Of, uint8_t Accepts, Operand A, Operand B);
  Operand convert(Type To, Type From, Operand Value);
  Operand select(Predicate Condition, Operand IfTrue, Operand IfFalse,
                 Type Of = U32);
  /// 1 if it holds, else 0.
  Operand valueOf(Predicate Condition);
  /// \p Bits of \p Value from the bit \p First on, extended as \p Of says.
  Operand field(Type Of, Operand Value, unsigned First, unsigned Bits);
  void set(Operand Result, Operand Value);
  void emit(Instruction What);
  /// What is emitted after this runs in all lanes.
  Predicate takeGuard() { return std::exchange(Guard, {}); }
  /// What \p Emit emits runs only where \p Condition holds.
  void onlyIf(Predicate Condition, llvm::function_ref<void()> Emit);

  const CodeLayout &Layout;
  const SassInstruction &Source;
  const uint64_t OwnAddress;
  /// The B of an operation that reads other lanes.
  const Operand Group;

private:
  Operand temporary(unsigned Bits);
  std::optional<Operand> parseRegister(llvm::StringRef Text, unsigned Bits);
  std::optional<uint64_t> parseNumber(llvm::StringRef Text);
  std::optional<uint64_t> parseReal(llvm::StringRef Text, Type Of,
                                    unsigned FirstEncodedBit);
  Operand parseBits(llvm::StringRef Text, unsigned Bits);
  Address parseSum(llvm::StringRef Text, Space Where);
  llvm::SmallVector<Operand, 4> parseConstant(llvm::StringRef Text, Type Of,
                                              unsigned Bits);
  Operand loadConstant(uint32_t At, Type Of);
  void mergeLastMove();
  void protectGuard();

  const CubinData &Cubin;
  llvm::SmallVector<llvm::StringRef, 8> Modifiers, Operands;
  Predicate Guard;
  std::vector<Instruction> Code;
  uint32_t NextTemporary = Temporaries;
  bool IsRefused = false;
};

inline Operand lowHalf(Operand Wide) {
  return Wide.isRegister() ? Operand::reg(Wide.Value)
                           : number(llvm::Lo_32(Wide.Value));
}
inline Operand highHalf(Operand Wide) {
  return !Wide.isRegister() ? number(llvm::Hi_32(Wide.Value))
         : Wide.IsWide      ? Operand::reg(Wide.Value + 1)
                            : number(0);
}

using Handler = void (*)(Translator &);

// Each of these knows one family of opcodes, and gives null for the others.
Handler integerHandler(llvm::StringRef Opcode);
Handler bitsHandler(llvm::StringRef Opcode);
Handler comparisonHandler(llvm::StringRef Opcode);
Handler floatHandler(llvm::StringRef Opcode);
Handler conversionHandler(llvm::StringRef Opcode);
Handler memoryHandler(llvm::StringRef Opcode);
Handler textureHandler(llvm::StringRef Opcode);
Handler controlHandler(llvm::StringRef Opcode);
Handler warpHandler(llvm::StringRef Opcode);

/// The bits of 1.0 in F16 or BF16.
constexpr uint64_t oneOf(Type Half) {
  return Half == Type::F16 ? 0x3c00 : 0x3f80;
}
/// Two 16-bit values as one word.
inline Operand packHalves(Translator &T, Operand Low, Operand High) {
  return T.compute(Op::Permute, U32, Low, High, number(0x5410));
}
/// The type of the halves of a packed instruction.
inline Type takeHalfType(Translator &T) {
  return T.take("BF16_V2") ? Type::BF16 : Type::F16;
}
/// What the modifier RELU does: a negative number becomes zero.
Operand rectify(Translator &T, Type Of, Operand Value);

} // namespace regtrim::emu::sass
