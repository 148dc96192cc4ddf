// Tells whether an expression has the same types in every build and
// instantiation.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// Tells where every build and instantiation computes in the types of this one.
class FixedTypes {
public:
  explicit FixedTypes(const FunctionView &Function);

  /// Covers the operands too, but not the index of a subscript.
  bool holdIn(const clang::Expr &Node) const;
  bool holdFor(const clang::ValueDecl &Named) const;
  /// For the names in \p Node, whatever a template's arguments make of it.
  bool holdBelow(const clang::Stmt &Node) const;

private:
  bool isSpelledAlike(clang::SourceLocation Type) const;

  const FunctionView &Function;
  /// The expressions of a template whose type depends on its arguments.
  std::vector<Span> Dependent;
  /// By variable of type `auto`: whether they hold in its initialiser.
  mutable llvm::DenseMap<const clang::VarDecl *, bool> Deduced;
};

/// Whether \p Root calls pow(float, int), which is a float to Clang but a
/// double to nvcc.
bool holdsIntegerPower(const clang::Expr &Root);

/// Whether another build or instantiation may give \p Type another meaning.
bool typeVariesByBuild(clang::QualType Type, const FunctionView &Function);

/// The same for the type of \p Variable, which a macro may spell.
bool typeVariesByBuild(const clang::VarDecl &Variable,
                       const FunctionView &Function);

/// Whether every build declares \p Named with one of \p Tokens.
bool isAlwaysDeclared(const clang::NamedDecl &Named,
                      llvm::ArrayRef<llvm::StringRef> Tokens,
                      const UnitText &Unit);

constexpr llvm::StringRef HalfTypes[] = {"half", "__half", "nv_bfloat16",
                                         "__nv_bfloat16"};
/// Whether another build may give \p Variable a 16-bit floating-point type.
/// Those are classes, which can be neither `constexpr` nor `volatile` in
/// arithmetic.
bool mayBeHalf(const clang::VarDecl &Variable, const FunctionView &Function);

} // namespace regtrim
