// What one body or statement does itself, before its calls are followed.
#pragma once

#include "regtrim/Core/Effects.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/SetVector.h"

namespace regtrim {

/// Whether \p Function is the compiler's, or from a system header.
bool isFromToolkit(const clang::FunctionDecl &Function);

bool isVirtual(const clang::FunctionDecl &Function);

/// Whether \p Call goes through a pointer or to a virtual function.
bool isIndirect(const clang::CallExpr &Call);

/// Whether \p Ref names threadIdx or one of its kin.
bool isBuiltInIndex(const clang::DeclRefExpr &Ref);

struct OwnEffects {
  Effects Does;
  /// The definitions that it runs in this build.
  llvm::SetVector<const clang::FunctionDecl *> Callees;
  /// The calls that name a function of the user's.
  std::vector<const clang::CallExpr *> DirectCalls;
  /// Writes to these are not among the effects.
  llvm::SmallSetVector<const clang::VarDecl *, 4> WrittenLocals;
  bool CallsIndirectly = false;

  void addCallee(const clang::FunctionDecl *Callee);
};

OwnEffects ownEffectsOf(const clang::Stmt &Node);
OwnEffects ownEffectsOf(const clang::FunctionDecl &Definition);

} // namespace regtrim
