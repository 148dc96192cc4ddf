// Turns an index into a polynomial, so that indices can be compared.
#pragma once

#include "regtrim/Analysis/Operands.h"
#include "regtrim/Analysis/Polynomial.h"

namespace regtrim {

/// A part of an index that the algebra does not look into: a variable, a named
/// constant, a load, a remainder, a narrower sum that may wrap.
struct Unknown {
  std::string Text;
  Operands Value;
  clang::QualType Type;
};

/// Turns integer expressions into polynomials over a shared set of unknowns.
class IndexExpansion {
public:
  explicit IndexExpansion(const FunctionView &Function) : Function(Function) {}

  struct Result {
    /// Equal to a signed index exactly, since that may not overflow, and to an
    /// unsigned one modulo its width.
    Polynomial Value;
    /// Where in the index each unknown is.
    std::map<unsigned, const clang::Expr *> Occurrences;
  };

  /// Absent if the index has side effects or a part that cannot be written.
  std::optional<Result> expand(const clang::Expr &Index);

  const Unknown &operator[](unsigned Number) const { return Unknowns[Number]; }
  unsigned size() const { return static_cast<unsigned>(Unknowns.size()); }

private:
  std::optional<Polynomial> expand(const clang::Expr &Node,
                                   clang::QualType ResultType, Result &Into);
  std::optional<Polynomial> unknownFor(const clang::Expr &Node, Result &Into);

  const FunctionView &Function;
  std::vector<Unknown> Unknowns;
};

/// A sum, a difference or a product of integers.
bool isIndexArithmetic(const clang::Expr &Node);

} // namespace regtrim
