#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// Which statements of a function a load may be moved past.
class LoadOrder {
public:
  explicit LoadOrder(const FunctionView &Function);

  /// Whether every load in \p Value is through a `const __restrict__`
  /// parameter. Nothing may change such memory while the function runs.
  bool loadsOnlyConstants(const clang::Expr &Value) const;
  /// Whether \p Statement may change what a load reads, or order it.
  bool stops(const Item &Statement, bool LoadsOnlyConstants);
  /// Whether another build may make a load in \p Value volatile.
  bool mayBecomeVolatile(const clang::Expr &Value) const;

private:
  bool pointsToConstants(const clang::Expr &Pointer) const;
  bool mayAffectMemory(const clang::Stmt &Node, bool IgnoresStores) const;

  const FunctionView &Function;
  /// The function may store through a pointer made from one to const.
  bool CastsConstAway = false;
  llvm::DenseSet<const clang::Expr *> LocalWrites;
  std::map<std::pair<const Item *, bool>, bool> Stops;
};

} // namespace regtrim
