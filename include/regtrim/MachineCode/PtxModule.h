// Finds the functions, statements and variables in the text of a PTX module.
#pragma once

#include "regtrim/Core/Explanation.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"

namespace regtrim {

/// The real path of a file that line information names; empty unless that is
/// the user's.
using UserFileOf = llvm::function_ref<std::string(llvm::StringRef)>;

/// Takes the next string literal off \p Text. Line information spells the bytes
/// of a name that are not ASCII in octal.
std::string takeString(llvm::StringRef &Text);

struct PtxStatement {
  enum class Kind : char { Instruction, Directive, Label, Open, Close };
  Kind Is = Kind::Instruction;
  llvm::StringRef Text; ///< Without its semicolon or colon.
  InlineChain Where;
  unsigned Line = 0; ///< Of an instruction, unless it was imported.
};

struct PtxInstruction {
  llvm::StringRef Opcode;                         ///< div.rn.f32
  llvm::SmallVector<llvm::StringRef, 4> Operands; ///< Without any brackets.
  InlineChain Where;
  llvm::StringRef Callee; ///< Of a direct call.

  bool is(llvm::StringRef Operation) const {
    return Opcode.split('.').first == Operation;
  }
};

struct PtxFunction {
  llvm::StringRef Symbol;
  int LocalBytes = 0; ///< Of its variables, before ptxas adds any spills.
  std::vector<PtxInstruction> Code;
};

/// Reads functions on demand. It points into the text, which must outlive it.
class PtxModule {
public:
  PtxModule(llvm::StringRef Text, UserFileOf UserFile);

  /// Adds the functions and variables of \p Other that this lacks, as a link
  /// does. They have no lines. The other's text must outlive this too.
  void import(const PtxModule &Other);

  /// The function and those of the module that it may call, itself first.
  std::vector<PtxFunction> reachableFrom(llvm::StringRef Symbol) const;

  /// A function's text up to its body; empty if the module does not define it.
  llvm::StringRef headOf(llvm::StringRef Symbol) const {
    return Definitions.lookup(Symbol).Head;
  }
  std::vector<PtxStatement> statementsOf(llvm::StringRef Symbol) const;
  /// The declarations of the variables outside all functions.
  llvm::ArrayRef<llvm::StringRef> variables() const { return Variables; }

private:
  struct Definition {
    llvm::StringRef Head, Body;
    bool IsImported = false;
    unsigned FirstLine = 0; ///< Of the body.
  };
  PtxFunction parse(llvm::StringRef Symbol) const;

  llvm::StringMap<Definition> Definitions;
  std::vector<llvm::StringRef> Variables;
  std::map<unsigned, std::string> UserFiles; ///< By their number in `.loc`.
};

} // namespace regtrim
