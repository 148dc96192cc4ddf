// Reads floating-point constants, and calls of the toolkit's math functions.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "clang/AST/Expr.h"

namespace regtrim {

bool isFloat(clang::QualType Type);

bool isDouble(clang::QualType Type);

std::optional<double> constantOf(const clang::Expr &Node,
                                 const clang::ASTContext &Context);

/// The name of the toolkit's math function that \p Call spells out, or empty.
llvm::StringRef mathNameOf(const clang::CallExpr &Call,
                           const FunctionView &Function);

/// The exponent of a call to pow, if it is written as 2, 3 or 4; else 0.
unsigned smallExponentOf(const clang::CallExpr &Call,
                         const FunctionView &Function);

/// Whether the base of a small power can be written several times.
Legality checkRepeatable(const clang::CallExpr &Power,
                         const FunctionView &Function);

/// Whether the user's code may give \p Name a meaning of its own here.
bool isRedeclared(llvm::StringRef Name, const FunctionView &Function);

/// A toolkit function whose inlined code is long, such as exp.
bool isHeavyMath(const clang::FunctionDecl &Callee);

} // namespace regtrim
