// An index of the user's declarations, which tells what else a name may lead to
// in another build.
#pragma once

#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// An import is what lets a name be found outside its own scope: a
/// using-directive, a using-declaration, a namespace alias or a base class.
class NameLookup {
public:
  NameLookup(const UnitText &Unit, const clang::ASTContext &Context);

  /// Whether every build finds \p Named at \p Use, given that the name and a
  /// type in \p Qualifier are the same.
  bool isFixed(const clang::NamedDecl &Named,
               clang::NestedNameSpecifier Qualifier,
               clang::SourceLocation Use) const;

  /// Some namespace or class declares this name.
  bool isDeclaredSomewhere(llvm::StringRef Name) const {
    return Scopes.contains(Name);
  }
  /// Some namespace or class has a variable or a field of this name.
  bool isVariableSomewhere(llvm::StringRef Name) const {
    return Variables.contains(Name);
  }
  /// Some class has a member of this name that is a reference in some build.
  bool isReferenceSomewhere(llvm::StringRef Name) const {
    return References.contains(Name) || Unit.isReferenceInInactiveCode(Name);
  }

  /// The user's functions of that name, as they are written.
  llvm::ArrayRef<const clang::FunctionDecl *>
  functionsNamed(clang::DeclarationName Name) const;
  /// In some build, a class of the user's has a destructor for the device.
  bool hasDestructors() const { return HasDestructors; }
  /// Another build names a class that can take the place of a number.
  bool mayUseClassAsNumber() const { return MayUseClassAsNumber; }

private:
  struct Finder;
  struct Import {
    clang::SourceRange Text;
    const clang::Decl *Target = nullptr; ///< A scope, or one declaration.
    bool IsBase = false;
  };

  const UnitText &Unit;
  std::vector<Import> Imports;
  bool HasInactiveImport = false, HasDestructors = false,
       MayUseClassAsNumber = false;
  std::map<clang::DeclarationName, std::vector<const clang::FunctionDecl *>>
      Functions;
  NameSet Variables, References;
  /// By name, the namespaces and classes that declare it.
  llvm::StringMap<std::set<const clang::DeclContext *>> Scopes;
};

} // namespace regtrim
