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

  /// The function and those of the module that it may call, itself first.
  std::vector<PtxFunction> reachableFrom(llvm::StringRef Symbol) const;

private:
  PtxFunction parse(llvm::StringRef Symbol) const;

  llvm::StringMap<llvm::StringRef> Bodies;
  std::map<unsigned, std::string> UserFiles; ///< By their number in `.loc`.
};

} // namespace regtrim
