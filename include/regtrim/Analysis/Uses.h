// What each mention of a local variable does with it.
#pragma once

#include "clang/AST/Expr.h"
#include "clang/AST/ParentMap.h"

namespace regtrim {

enum class Access : char {
  Read,
  Write,       ///< `x = ...`, of the whole variable.
  Update,      ///< `x += ...`, `++x`, or a write to a part.
  Unevaluated, ///< sizeof or alignof.
  Escape,      ///< A reference, an address, a capture, decltype, anything else.
};

/// One mention of a local variable.
struct Use {
  const clang::DeclRefExpr *Ref = nullptr;
  Access How = Access::Escape;
  /// The variable, element or field that is read or written.
  const clang::Expr *Object = nullptr;
  /// The conversion that reads it, or the operator that writes it.
  const clang::Expr *Operation = nullptr;
  unsigned Offset = 0;

  bool writes() const { return How == Access::Write || How == Access::Update; }
};

Use classifyUse(const clang::DeclRefExpr &Ref, const clang::ParentMap &Parents);

/// Whether \p Code does more with its object than read and write the fields.
bool letsThisEscape(const clang::Stmt &Code);

/// Whether nothing uses the value of \p Node.
bool isDiscarded(const clang::Expr &Node, const clang::ParentMap &Parents);

/// Whether the call that \p Read feeds might choose another overload if the
/// variable's qualifiers changed, in this build or with other types.
bool mayChangeOverload(const Use &Read, const clang::ParentMap &Parents);

} // namespace regtrim
