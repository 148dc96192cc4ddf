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

/// A name for float or double that an instantiation or a build may change.
struct GenericType {
  llvm::StringRef Name; ///< Empty if there is none.
  /// It is the function's own template parameter, which may be any type. If
  /// not, it is a global typedef that is float or double in every build.
  bool IsParameter = false;
};
GenericType genericTypeOf(clang::QualType Type, const FunctionView &Function);

/// An exponent that a product of roots can stand for.
struct Fraction {
  int Numerator = 1, Denominator = 1;
  double value() const { return 1.0 * Numerator / Denominator; }
  /// The power reads well as `x * x`.
  bool isShortProduct() const {
    return Denominator == 1 && std::abs(Numerator) <= 4;
  }
};
/// The exponent of a call to pow, if it is written in numbers, and as such a
/// fraction.
std::optional<Fraction> cheapExponentOf(const clang::CallExpr &Call,
                                        const FunctionView &Function);

/// Whether the base of a small power can be written several times.
Legality checkRepeatable(const clang::CallExpr &Power,
                         const FunctionView &Function);

/// Whether the user's code may give \p Name a meaning of its own here.
bool isRedeclared(llvm::StringRef Name, const FunctionView &Function);

/// A toolkit function whose inlined code is long, such as exp.
bool isHeavyMath(const clang::FunctionDecl &Callee);

} // namespace regtrim
