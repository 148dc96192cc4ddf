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

private:
  bool holdBelow(const clang::Stmt &Node) const;
  bool isSpelledAlike(clang::SourceLocation Type) const;

  const FunctionView &Function;
  /// The expressions of a template whose type depends on its arguments.
  std::vector<Span> Dependent;
};

/// Whether \p Root calls pow(float, int), which is a float to Clang but a
/// double to nvcc.
bool holdsIntegerPower(const clang::Expr &Root);

} // namespace regtrim
