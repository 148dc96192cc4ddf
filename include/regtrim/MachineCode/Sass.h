// A kernel's instructions, as nvdisasm prints them.
#pragma once

#include "regtrim/MachineCode/Disassembly.h"
#include "regtrim/MachineCode/PtxModule.h"
#include "llvm/Support/Error.h"

#include <bitset>

namespace regtrim {

/// Registers of all files have one numbering, the general ones first.
constexpr unsigned FirstUniform = 256, FirstPredicate = 368,
                   FirstUniformPredicate = 376, RegisterCount = 384;
constexpr unsigned StackPointer = 1;
using RegisterSet = std::bitset<RegisterCount>;

/// The members of \p Set below \p End.
llvm::SmallVector<unsigned, 8> membersOf(const RegisterSet &Set,
                                         unsigned End = FirstPredicate);
int countGeneral(const RegisterSet &Set);

struct SassInstruction {
  struct Condition {
    unsigned Predicate = 0;
    bool IsNegated = false;
  };

  unsigned Offset = 0;
  std::string Text, Label;
  std::string Opcode;    ///< LDG
  std::string Modifiers; ///< .E.64
  std::vector<std::string> Operands;
  std::optional<Condition> Guard;
  RegisterSet Reads, Writes;
  InlineChain Where;
  /// In the PTX of the kernel's own module; 0 if that is unknown.
  unsigned PtxLine = 0;
  bool IsSpill = false; ///< Or a reload.

  size_t Function = 0;
  bool FallsThrough = true;
  std::vector<size_t> Targets;  ///< Instructions that it may jump to.
  std::optional<size_t> Callee; ///< Absent if that is not in the listing.

  bool isCall() const { return Opcode == "CALL" || Opcode == "CAL"; }
  bool has(llvm::StringRef Modifier) const;
  bool isLoad() const;
  bool isStore() const;
  /// Of the kinds that addresses are computed with; moves are among them.
  bool isIntegerArithmetic() const;
  /// What a load or a store moves.
  int bytes() const;
  /// The registers that hold the address of a load or a store.
  RegisterSet addressRegisters() const;
  /// The offset, if it addresses the stack frame at a constant one.
  std::optional<unsigned> frameOffset() const;
  /// The offset that it reads in constant bank 0, where the parameters are.
  std::optional<unsigned> constantOffset() const;
  /// The register that an operand names, as in `-R4.reuse`.
  static std::optional<unsigned> registerIn(llvm::StringRef Operand);
};

struct SassFunction {
  std::string Symbol, Name;
  size_t Begin = 0, End = 0;
  bool IsInternal = false; ///< ptxas has added it, so it has no source.
};

struct SassListing {
  std::vector<SassInstruction> Code;
  std::vector<SassFunction> Functions; ///< The kernel first.
  /// The instruction that follows each label, which may be past the last.
  llvm::StringMap<size_t> Labels;
};

/// Fails if the text is not what nvdisasm is known to print.
llvm::Expected<SassListing> parseSass(const Disassembly &Printed,
                                      UserFileOf UserFile);

/// Reads a listing with no live ranges, so Reads and Writes stay empty.
llvm::Expected<SassListing> parseSass(llvm::StringRef WithLines,
                                      UserFileOf UserFile);

/// What to call a function of the machine code or the PTX.
std::string describeFunction(llvm::StringRef Symbol);

} // namespace regtrim
