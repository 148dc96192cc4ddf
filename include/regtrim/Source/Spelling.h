// How an expression is written, with the names of its macros.
#pragma once

#include "regtrim/Source/FunctionText.h"

namespace regtrim {

/// The object-like macro whose whole expansion is \p Node, or empty.
llvm::StringRef objectMacroOf(const clang::Expr &Node,
                              const clang::ASTContext &Context);

/// `__LINE__` or `__COUNTER__`, if \p Node is what one expands to; else empty.
llvm::StringRef placeMacroOf(const clang::Expr &Node,
                             const clang::ASTContext &Context);

/// \p Node as code that can stand as any operand. The user's text and macro
/// names are kept; what comes from the body of a function-like macro is written
/// out. Absent for an expression that cannot be written faithfully.
std::optional<std::string> spellOperand(const clang::Expr &Node,
                                        const FunctionText &Function);

} // namespace regtrim
