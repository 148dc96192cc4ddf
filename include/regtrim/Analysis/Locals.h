// The parameters and local variables of a function, with all their uses.
#pragma once

#include "regtrim/Analysis/Uses.h"
#include "regtrim/Core/Legality.h"
#include "regtrim/Source/Declaration.h"

namespace regtrim {

/// A parameter or a variable declared in the body, with all its uses.
struct Local {
  const clang::VarDecl *Decl = nullptr;
  unsigned Offset = 0;
  std::vector<Use> Uses; ///< By offset.
  /// The block, if an item of it declares the variable in the block's scope.
  const Block *Scope = nullptr;
  /// The declaration and the variable's own part of it, or null if the
  /// declaration cannot be taken apart.
  const Declaration *Statement = nullptr;
  const Declarator *Piece = nullptr;
  /// Another build may use it in any way.
  bool HasUnknownUses = false;
  /// An earlier attempt shows that it must be left as it is. It has unknown
  /// uses.
  bool Excluded = false;
  /// Another build may make it static, shared, volatile, a reference, or an
  /// object of some class where it is a number now. It has unknown uses too.
  bool MayBeOtherKind = false;
  /// Others may have its address from the start, or that of a temporary which
  /// lives as long as it does.
  bool LeaksWhenConstructed = false;
  /// One of the parameters that a pack expands to, which share their text.
  bool InPack = false;
  /// The first use after which other code may reach it, or null.
  const Use *Escape = nullptr;

  llvm::StringRef name() const { return Decl->getName(); }
  /// These two are those of its Declaration, so they need a Piece.
  std::string typeAndName() const { return Statement->typeAndName(*Piece); }
  std::optional<std::string> mutableType() const {
    return Statement->mutableType(*Piece);
  }
  /// Every read and write of it is in Uses.
  bool isTracked() const;
  /// The same, with the reason if not.
  Legality checkTracked() const;
  /// A destructor or a cleanup function runs when it leaves its scope.
  bool runsCodeAtEnd() const;
  /// It has a written initialiser, or is a parameter.
  bool isInitialised() const;
  llvm::ArrayRef<Use> usesIn(Span Part) const;
  bool isWrittenIn(Span Part) const;
};

/// Their names as a phrase: "a", "a and b" or "a, b and c".
std::string listNames(llvm::ArrayRef<const Local *> Variables);

/// The variables of one function, and the places of all its names.
class Locals {
public:
  Locals(const clang::FunctionDecl &Function, const FunctionText &Text,
         const BlockTree &Blocks, const clang::ParentMap &Parents,
         const NameSet &Excluded);
  Locals(const Locals &) = delete;

  /// In the order of their declarations.
  const std::deque<Local> &all() const { return Variables; }
  /// Null for a variable that is not this function's.
  const Local *find(const clang::ValueDecl *Variable) const {
    return ByDecl.lookup(Variable);
  }
  /// Those with one of \p Names, in the order of their declarations.
  std::vector<const Local *> named(const NameSet &Names) const;
  /// The variables that \p Statement declares in its own block.
  std::vector<const Local *> declaredBy(const Item &Statement) const;

  /// Whether a declaration of \p Name, of any kind, is written in \p Part.
  bool isDeclaredIn(llvm::StringRef Name, Span Part,
                    const clang::Decl *Except = nullptr) const;
  /// Whether \p Name refers to something other than \p Variable in \p Part.
  bool meansOtherIn(llvm::StringRef Name, Span Part,
                    const clang::Decl *Variable) const;

private:
  struct Mention {
    unsigned Offset;
    const clang::Decl *Entity;
  };
  using Mentions = llvm::StringMap<std::vector<Mention>>;
  static bool anyIn(const Mentions &All, llvm::StringRef Name, Span Part,
                    const clang::Decl *Except);
  void findScopes(const FunctionText &Text, const BlockTree &Blocks);

  std::deque<Local> Variables;
  std::deque<Declaration> Statements;
  llvm::DenseMap<const clang::ValueDecl *, Local *> ByDecl;
  Mentions Declared, Referenced; ///< Each name's by offset.
};

} // namespace regtrim
