// The floating-point sums of a function, and edits that nest as they do.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// `a + b`, `a - b`, `a += b` or `a -= b`, in float or double, outside any
/// macro and with no side effect in its terms.
struct Sum : Span {
  const clang::BinaryOperator *Node = nullptr;
  clang::QualType Type; ///< In which it is computed.
  Span Left, Right;
  /// The same in every instantiation, and unlike any other function's.
  uint64_t Label = 0;

  bool subtracts() const {
    return Node->getOpcode() == clang::BO_Sub ||
           Node->getOpcode() == clang::BO_SubAssign;
  }
  bool isFloat() const {
    return Type->isSpecificBuiltinType(clang::BuiltinType::Float);
  }
};

/// Each before those inside it.
std::vector<Sum> sumsOf(const PassContext &Ctx);

/// Replacements of expressions, whose new text may quote the expressions inside
/// them, replaced or not.
class NestedEdits {
public:
  explicit NestedEdits(const SourceText &Source) : Source(Source) {}

  /// \p Write is called when all replacements are known.
  void replace(Span Old, std::function<std::string()> Write);
  /// Replaces \p Old by the value that \p Write gives, and keeps the assignment
  /// of a `+=` or a `-=`.
  void replaceValue(const Sum &Old, std::function<std::string()> Write);
  /// Leaves \p Old and all that is in it to the caller.
  void leaveOut(Span Old) { replace(Old, nullptr); }

  /// The text of \p Part, with the replacements in it made.
  std::string quote(Span Part) const;
  void applyTo(EditBuilder &Edits) const;

private:
  struct Replacement : Span {
    std::function<std::string()> Write;
  };
  std::vector<const Replacement *> outermostIn(Span Part) const;

  const SourceText &Source;
  std::vector<Replacement> All; ///< Each before those inside it.
};

} // namespace regtrim
