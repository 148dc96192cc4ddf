// The pointers among a kernel's parameters, and what launches pass for them.
#pragma once

#include "regtrim/Analysis/FunctionView.h"

namespace regtrim {

/// A kernel's parameter that is written as a pointer to data.
struct PointerParam {
  const Local *Variable = nullptr;
  /// Up to the last star: `const float*`.
  llvm::ArrayRef<RawToken> Type;
  const RawToken *Name = nullptr;
};

/// Whether \p Variable is a parameter that points to data, and that the body
/// uses.
bool isDataPointerParam(const Local &Variable);
/// Absent if it is not written as a plain pointer.
std::optional<PointerParam> readPointerParam(const Local &Parameter,
                                             const FunctionView &Function);

/// The argument of \p Launch for \p Parameter, or null.
const clang::Expr *argumentFor(const clang::VarDecl &Parameter,
                               const clang::CallExpr &Launch);

} // namespace regtrim
