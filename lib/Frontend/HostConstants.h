#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Frontend/Parser.h"

namespace regtrim {

/// Evaluates the parts of a launch, through local variables that never change.
class HostConstants {
public:
  /// \p Host holds the launch; null if its variables cannot be trusted.
  HostConstants(const ParsedUnit &Parsed, const FunctionView *Host)
      : Parsed(Parsed), Host(Host) {}

  /// A value that is the same in every build, and that every integer type here
  /// holds exactly.
  std::optional<int> small(const clang::Expr &Value) const;
  /// The size of a block, if it is the same in every build.
  std::optional<int> threads(const clang::Expr &Block) const;

  /// The initialiser of the variable that \p Node names, if nothing changes it.
  const clang::Expr *fixedValueOf(const clang::Expr &Node) const;
  /// Whether the text of \p Node has an #if, or a name that one redeclares.
  bool textMayDiffer(const clang::Stmt &Node) const;
  /// Whether another build may give a constant expression another value.
  bool variesByBuild(const clang::Stmt &Node, unsigned Depth = 0) const;

private:
  bool isConfigurable(clang::SourceLocation Loc) const;
  /// Whether every build instantiates \p Template with the same numbers.
  bool hasOnlyLiteralArguments(const clang::Decl &Template) const;
  bool isRedeclaredElsewhere(const clang::ValueDecl &Constant) const;
  std::optional<int64_t> integer(const clang::Expr &Value) const;

  const ParsedUnit &Parsed;
  const FunctionView *Host;
};

} // namespace regtrim
