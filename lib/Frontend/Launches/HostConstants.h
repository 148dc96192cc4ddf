// What the arguments of a launch come to in this build.
#pragma once

#include "regtrim/Analysis/FixedValues.h"
#include "regtrim/Core/LaunchModel.h"

namespace regtrim {

/// Evaluates through local variables that never change. Whether other builds
/// agree is for FixedValues to say.
class HostConstants {
public:
  /// What one call passes: a dim3, or an integer as the length in x.
  using Parameters = std::map<const clang::Decl *, Extents>;

  HostConstants(FixedValues &Fixed, clang::ASTContext &Context,
                Parameters Given = {})
      : Fixed(Fixed), Context(Context), Given(std::move(Given)) {}

  /// The value, if no conversion or operation on the way wraps it.
  std::optional<int64_t> integer(const clang::Expr &Value);

  /// The same for a condition, of which one side may decide.
  std::optional<bool> truth(const clang::Expr &Condition);
  /// Whether \p Loop, which has a condition, runs at least once.
  std::optional<bool> isEntered(const clang::ForStmt &Loop);

  /// A dim3, and the expressions that give its lengths.
  struct Shape {
    Extents Lengths;
    /// In the order of x, y and z, without those that are left out.
    llvm::SmallVector<const clang::Expr *, 3> Factors;
  };
  Shape shape(const clang::Expr &Dim3);

  /// The expression that \p Node stands for: the initialiser of an unchanged
  /// variable, or the argument of a constructor that shape() has entered.
  const clang::Expr *definitionOf(const clang::Expr &Node) const;
  /// What the member of the local that \p Object names has been given last, at
  /// that place; for an integer or a dim3, that may be the whole. Null if it
  /// has been given nothing; absent if that is unknown.
  std::optional<const clang::Expr *> lastAssigned(const clang::Expr &Object,
                                                  llvm::StringRef Member) const;

  FixedValues &Fixed;
  clang::ASTContext &Context;

private:
  std::optional<int64_t> evaluate(const clang::Expr &Value);
  std::optional<int64_t> stored(const clang::Expr &Place);
  std::optional<int64_t> length(const clang::Expr &Value);
  Shape constructed(const clang::CXXConstructExpr &Construct);
  Shape assigned(const clang::DeclRefExpr &Variable);

  const Parameters Given;
  llvm::DenseMap<const clang::Expr *, std::optional<int64_t>> Integers;
  llvm::DenseMap<const clang::ValueDecl *, const clang::Expr *> Bindings;
  /// The definitions that are being followed.
  unsigned Depth = 0;
};

} // namespace regtrim
