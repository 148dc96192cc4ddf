// The reviewed lists: what the functions without a body and the instructions of
// PTX do. Whatever is on neither list may do anything.
#pragma once

#include "regtrim/Core/Effects.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace regtrim {

/// One row of a list.
struct ReviewedNames {
  /// Separated by spaces. A `*` at the end stands for any suffix.
  llvm::StringLiteral Names;
  Effects Does;
};
/// What the first row of \p List that has \p Name says.
std::optional<Effects> findEffects(llvm::ArrayRef<ReviewedNames> List,
                                   llvm::StringRef Name);

/// For the compiler's and the toolkit's functions that are known by name alone.
std::optional<Effects> reviewedEffectsOf(llvm::StringRef Name);

/// \p Function is the compiler's or a system header's, and has no body.
Effects effectsOfLibraryFunction(const clang::FunctionDecl &Function);

/// \p Code is the text of one `asm` statement.
Effects effectsOfPtx(llvm::StringRef Code);

} // namespace regtrim
