// Proves that a constant or a type is the same in every build.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// Follows an expression through its macros, constants, types and template
/// arguments. Only the forms listed in FixedValues.cpp count as fixed. Each
/// declaration is examined once.
class FixedValues {
public:
  /// Who chooses the arguments of templates.
  enum class Instantiators : char { ThisUnit, AnyFile };

  FixedValues(const UnitText &Unit, clang::ASTContext &Context,
              Instantiators Chooser = Instantiators::ThisUnit)
      : Unit(Unit), Context(Context), Chooser(Chooser) {}

  bool isFixed(const clang::Expr &Value);
  /// The same where \p Spelling stands for the text of \p Value, which is in an
  /// attribute.
  bool isFixed(const clang::Expr &Value, llvm::StringRef Spelling);
  /// Its type, and so its size.
  bool hasFixedType(const clang::DeclaratorDecl &Variable);
  /// Its qualifier, its template arguments and the way that it is looked up.
  bool isFixedName(const clang::DeclRefExpr &Ref);

  /// The initialiser of the variable that \p Node names, if nothing changes it.
  const clang::Expr *initialiserOf(const clang::Expr &Node) const;

  const UnitText &Unit;
  /// The function whose unchanged locals count as constants, or null.
  const FunctionView *Host = nullptr;

private:
  struct FormChecker;
  bool isFixedAt(const clang::NamedDecl &Named, clang::SourceLocation Use);
  bool examine(const clang::NamedDecl &Named);
  bool examineEnumerator(const clang::EnumConstantDecl &Wanted);
  bool examineFunction(const clang::FunctionDecl &Function);
  bool examineRecord(const clang::RecordDecl &Record);
  bool isFixedArgument(const clang::Decl &Template, unsigned Index);
  bool hasFixedForms(const clang::Stmt &Node);
  bool hasFixedForms(clang::TypeLoc Written);

  clang::ASTContext &Context;
  const Instantiators Chooser;
  llvm::DenseMap<const clang::Decl *, bool> Declarations;
  std::map<std::pair<const clang::Decl *, unsigned>, bool> Arguments;
  /// The declarations under examination, the outermost first.
  std::vector<const clang::NamedDecl *> Path;
};

} // namespace regtrim
