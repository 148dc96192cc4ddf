// Which statements a load from memory may be moved past.
#pragma once

#include "regtrim/Analysis/Origins.h"

namespace regtrim {

class LoadOrder {
public:
  explicit LoadOrder(const FunctionView &Function)
      : Function(Function), Values(Function) {}

  /// Whether every load in \p Value is through a `const __restrict__`
  /// parameter. Nothing may change such memory while the function runs.
  bool loadsOnlyConstants(const clang::Expr &Value);
  /// Whether \p Statement may change what a load reads, or order it.
  bool stops(const Item &Statement, bool LoadsOnlyConstants) const;
  /// Whether another build may make a load in \p Value volatile.
  bool mayBecomeVolatile(const clang::Expr &Value) const;

private:
  bool pointsToConstants(const clang::Expr &Pointer);
  bool keepsItsValue(const Local &Pointer) const;
  bool isConstRestrict(const Local &Parameter) const;

  const FunctionView &Function;
  Origins Values;
};

} // namespace regtrim
