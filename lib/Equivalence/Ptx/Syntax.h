// The small parts of PTX's grammar: types, numbers, lists and declarations.
#pragma once

#include "regtrim/Equivalence/Program.h"
#include "llvm/ADT/SmallVector.h"

namespace regtrim::emu::ptx {

/// From a name such as `f32` or `b64`, without its dot. A predicate is U8.
std::optional<Type> typeNamed(llvm::StringRef Name);

/// The bits of a literal, when it is used as a value of the type \p Of.
std::optional<uint64_t> parseLiteral(llvm::StringRef Text, Type Of);

/// Splits at the commas that are in no brackets.
llvm::SmallVector<llvm::StringRef, 4> splitList(llvm::StringRef Text);

/// The members of `{a, b}` or `(a, b)`. Any other text is a list of one.
llvm::SmallVector<llvm::StringRef, 4> membersOf(llvm::StringRef Text);

struct Declaration {
  llvm::StringRef Space; ///< `reg`, `param`, `shared` and so on.
  llvm::StringRef Name;
  Type Of = Type::U8;
  uint32_t Alignment = 1;
  uint64_t Bytes = 0;    ///< 0 for an array with no size.
  bool IsFamily = false; ///< `%r<9>` declares %r0 to %r8.
  llvm::StringRef Initialiser;
};

/// Empty if the text declares no variable of a known type.
llvm::SmallVector<Declaration, 1> parseDeclarations(llvm::StringRef Text);

} // namespace regtrim::emu::ptx
