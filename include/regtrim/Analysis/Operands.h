// What an expression reads, and where it can be computed instead.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// What the value of an expression depends on, and what computing it may do.
struct Operands {
  bool Pure = true;   ///< No write, and no call other than to pure math.
  bool Loads = false; ///< Reads memory that is not a local variable.
  bool Calls = false;
  bool MayFail = false;     ///< Signed overflow, integer division or a shift.
  bool ReadsLaunch = false; ///< threadIdx, blockDim, warpSize and the like.
  bool ReadsThread = false; ///< threadIdx, or a lane's number.
  /// It holds `__LINE__` or `__COUNTER__`, and so is not pure.
  bool DependsOnPlace = false;
  unsigned Names = 0; ///< How many of its operands are not literals.
  llvm::SmallVector<const Local *> Variables;
};

Operands operandsOf(const clang::Expr &Node, const FunctionView &Function);

/// Whether \p Value can initialise a `constexpr` variable, for nvcc too.
bool isConstantInEveryBuild(const clang::Expr &Value,
                            const FunctionView &Function);

/// Whether \p Value, computed just before item \p First of \p In, equals its
/// value anywhere up to \p End, the end of an item of that block.
bool isInvariant(const Operands &Value, const Block &In, size_t First,
                 unsigned End, const FunctionView &Function);

/// Whether every thread that starts item \p First of \p In evaluates \p Node.
bool isAlwaysEvaluated(const clang::Expr &Node, const Block &In, size_t First,
                       const FunctionView &Function);

/// Calls \p Visit on each evaluated expression that every build shares, parents
/// first, and on the children of those for which it returns true. Lambdas and
/// the initialisers of constants are left out.
void forEachExpression(const FunctionView &Function,
                       llvm::function_ref<bool(const clang::Expr &)> Visit);

} // namespace regtrim
