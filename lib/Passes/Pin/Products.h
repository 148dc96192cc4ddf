// Finds the multiplication that a term of a sum stands for.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// A multiplication whose factors can be quoted.
struct Product : Span {
  const clang::BinaryOperator *Node = nullptr;
  bool IsNegated = false; ///< The term is its negative.

  // These are null unless the term is a variable that holds the product.
  const Local *Holder = nullptr;
  const Item *Definition = nullptr;
  const Block *DefinedIn = nullptr;
  /// The definition, or else the braces around it that end before the term.
  const Item *Enclosure = nullptr;
  /// From the definition to the last code that can run before the term does.
  Span Between = {};
  /// The term's statement is sure to run, and sets the variable anew.
  bool IsOverwritten = false;

  std::array<const clang::Expr *, 2> factors() const {
    return {Node->getLHS(), Node->getRHS()};
  }
};

/// What \p Term of the sum \p Reader surely is, if that is a product in \p
/// Type.
std::optional<Product> productIn(const clang::Expr &Term,
                                 const clang::Expr &Reader,
                                 clang::QualType Type,
                                 const FunctionView &Function);

/// Whether \p Factor of a held product is a constant or a variable that the
/// term could read in its place.
bool isReadableAtTerm(const clang::Expr &Factor, const Product &Of,
                      const FunctionView &Function);

} // namespace regtrim
