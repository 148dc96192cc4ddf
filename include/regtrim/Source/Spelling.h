#pragma once

#include "regtrim/Analysis/FunctionView.h"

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
                                        const FunctionView &Function);

/// Whether another build or instantiation may give \p Type another meaning.
bool typeVariesByBuild(clang::QualType Type, const FunctionView &Function);

/// The same for the type of \p Variable, which a macro may spell.
bool typeVariesByBuild(const clang::VarDecl &Variable,
                       const FunctionView &Function);

/// Whether another build may give \p Variable a 16-bit floating-point type.
/// Those are classes, which can be neither `constexpr` nor `volatile` in
/// arithmetic.
bool mayBeHalf(const clang::VarDecl &Variable, const FunctionView &Function);

} // namespace regtrim
