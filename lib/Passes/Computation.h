// A statement whose value a pass computes in steps, above the statement.
#pragma once

#include "regtrim/Passes/PassContext.h"

namespace regtrim {

/// A statement that computes one value and stores or returns it.
struct Computation {
  const clang::Expr *Value = nullptr; ///< Null for any other statement.
  const clang::Expr *Target = nullptr;
  const clang::VarDecl *Declared = nullptr;

  explicit Computation(const Item &Statement);

  /// For a variable that holds a part of the value.
  std::string nameOfSum() const;
  /// Whether parts of the value can be computed ahead of the statement, which
  /// is in \p In, and in any order.
  Legality checkSeparable(const Block &In, const FunctionView &Function) const;
};

/// Puts \p Text in the place of \p Value, on the line of what comes before it.
void replaceValue(Span Value, const std::string &Text, const SourceText &Source,
                  EditBuilder &Edits);

} // namespace regtrim
