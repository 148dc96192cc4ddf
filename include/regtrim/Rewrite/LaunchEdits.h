// Finds the launches of a kernel that can be edited, and edits them.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Core/ProjectIndex.h"
#include "clang/AST/ExprCXX.h"

namespace regtrim {

/// A launch that is a statement of its own, and asks for no shared memory.
struct EditableLaunch {
  const clang::CUDAKernelCallExpr *Call = nullptr;
  const SourceText *Source = nullptr;
  Span Statement; ///< With its semicolon.
  Span Kernel;    ///< `k<float>`
  /// The `0` that it passes for the bytes; else empty, where they would go.
  Span Bytes;
  /// The `)`, `else` or `do` of which it is the unbraced body, or null.
  const RawToken *Opener = nullptr;
  /// Where the statement of that token starts.
  unsigned OuterBegin = 0;

  /// The text that is exactly \p Part of it, unless that is a part of a macro.
  std::optional<Span> spanOf(const clang::Expr &Part,
                             const clang::ASTContext &Context) const;
};

/// Puts every launch of \p Kernel in \p Into. Refuses if one is unknown, in
/// another unit or not editable.
Legality findEditableLaunches(const FunctionView &Kernel, const FunctionId &Id,
                              const ProjectIndex &Index,
                              std::vector<EditableLaunch> &Into);

/// Makes \p Statements run just before \p Launch, adding braces where needed.
std::vector<Edit> putBefore(const EditableLaunch &Launch,
                            llvm::ArrayRef<std::string> Statements);

/// Makes \p Launch ask for \p KiB, and first lets the kernel have that much.
std::vector<Edit> giveDynamicShared(const EditableLaunch &Launch, int KiB);

} // namespace regtrim
