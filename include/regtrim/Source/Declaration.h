// A declaration statement as pieces of text that an edit can recombine.
#pragma once

#include "regtrim/Source/BlockTree.h"

namespace regtrim {

/// One variable's part of a declaration: `*p = q` in `float x, *p = q;`.
struct Declarator : Span {
  const clang::VarDecl *Variable = nullptr;
  llvm::ArrayRef<RawToken> Head; ///< Up to the initialiser: `*p`.
  const RawToken *Name = nullptr;
  enum class Style : char { None, Equals, Direct } Initialiser = Style::None;

  unsigned headEnd() const { return Head.back().End; }
  bool isIndirect() const { return Name != &Head.front(); }
};

/// A declaration statement, cut into the pieces that an edit recombines.
struct Declaration : Span {
  llvm::ArrayRef<RawToken> Specifiers; ///< `float`
  std::vector<Declarator> Declarators;

  /// Absent unless \p Statement declares only variables, in a form that can be
  /// taken apart as text.
  static std::optional<Declaration> parse(const Item &Statement,
                                          const FunctionText &Text);

  /// `float *p`: a declaration of \p One on its own, without an initialiser.
  std::string typeAndName(const Declarator &One) const;
  /// `float *`: what precedes the name in that, less the variable's own const.
  /// Absent if the type is deduced, or a typedef or a macro makes it const.
  std::optional<std::string> mutableType(const Declarator &One) const;
  /// The `const` that applies to the variable itself, if it is written.
  const RawToken *ownConst(const Declarator &One) const;
};

} // namespace regtrim
