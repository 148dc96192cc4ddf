// Tells whether a name in a function leads to the same class, member or callee
// in every build and instantiation.
#pragma once

#include "regtrim/Source/UnitText.h"
#include "clang/AST/Expr.h"

namespace regtrim {

/// An alias, a macro, a base class or a template's argument may choose another
/// class that this build compiles too. Only the forms that FixedClasses.cpp
/// lists count as fixed.
class FixedClasses {
public:
  /// For the text of \p Around.
  FixedClasses(const clang::FunctionDecl &Around, const UnitText &Unit)
      : Around(Around), Unit(Unit) {}

  /// Whether \p Named, after \p Qualifier, always leads from \p Use to this
  /// very declaration, or else to one that an #if puts in its place.
  bool isAlwaysFound(const clang::NamedDecl &Named,
                     clang::NestedNameSpecifier Qualifier,
                     clang::SourceLocation Use) const;
  bool isAlwaysFound(const clang::MemberExpr &Member) const;
  /// The same for the function that \p Call names.
  bool isAlwaysFound(const clang::CallExpr &Call) const;

  /// Whether it is always of the same class, or class template.
  bool isOfOneClass(const clang::Expr &Object) const;
  bool isOfOneClass(const clang::DeclaratorDecl &Declared) const;

  /// The user's functions of other scopes that \p Call may reach in its place.
  std::vector<const clang::FunctionDecl *>
  otherCalleesOf(const clang::CallExpr &Call) const;

private:
  bool isOneClass(clang::QualType Type, clang::SourceLocation Use) const;
  bool isOneClass(const clang::TypeSourceInfo *Written) const;
  bool isTheOnly(const clang::NamedDecl &Named,
                 clang::NestedNameSpecifier Qualifier,
                 clang::SourceLocation Use) const;
  bool hasFixedBases(const clang::CXXRecordDecl &Class) const;
  bool hasSettableMacro(clang::SourceRange Text) const;

  const clang::FunctionDecl &Around;
  const UnitText &Unit;
};

} // namespace regtrim
