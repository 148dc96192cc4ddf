#pragma once

#include "regtrim/Analysis/Origins.h"
#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// A kernel's parameter that is written as a pointer to data.
struct PointerParam {
  const Local *Variable = nullptr;
  /// Up to the last star: `const float*`.
  llvm::ArrayRef<RawToken> Type;
  const RawToken *Name = nullptr;
};

/// Those that the body uses. None, with a refusal, if another build may declare
/// or launch the kernel otherwise.
std::vector<PointerParam> pointerParamsOf(Site &At);

/// Calls \p Visit on \p Pointer, and on each address that it may be copied or
/// offset from, through local variables and the callers' arguments.
void forEachAddressBehind(Origins::Value Pointer, Origins &Values,
                          llvm::function_ref<void(const clang::Expr &)> Visit);

/// The argument of \p Launch for \p Parameter, or null.
const clang::Expr *argumentFor(const clang::VarDecl &Parameter,
                               const clang::CallExpr &Launch);

/// "main.cu:12"
std::string placeOf(const clang::Stmt &Node, const clang::ASTContext &Context);

} // namespace regtrim
