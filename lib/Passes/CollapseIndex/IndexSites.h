// The indices that macros compute, grouped for collapse-index.
#pragma once

#include "regtrim/Analysis/IndexExpansion.h"
#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// One index that a function-like macro computes.
struct IndexSite {
  const clang::Expr *Index = nullptr;
  Span Text; ///< What a rewrite of the index replaces.
  IndexExpansion::Result Expanded;

  /// The array, if the index is a subscript.
  const clang::Expr *Array = nullptr;
  std::string ArrayText;
  bool IsBuiltIn = false; ///< The subscript is, in every build.
  bool IsPointer = false; ///< The array is one, in every build.
  /// The whole `array[index]`, if it can be replaced.
  std::optional<Span> Access;
};

/// Sites that are likely to differ only by small offsets: one array, or one
/// macro, in one loop body.
using IndexFamily = std::vector<IndexSite>;

/// In the order of their first sites; lone sites, which can only reuse a base,
/// last.
std::vector<IndexFamily> findIndexFamilies(PassContext &Ctx,
                                           IndexExpansion &Algebra);

} // namespace regtrim
